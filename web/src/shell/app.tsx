import { QueryClientProvider } from "@tanstack/react-query";
import { type ReactNode, Suspense } from "react";
import { Link, Route, Router, Switch, useLocation } from "wouter";
import { queries } from "../api/hooks.ts";
import { useLive } from "../api/live.ts";
import { Dialog } from "../ui/dialog.tsx";
import { Page } from "../ui/layout.tsx";
import { Empty, Loading } from "../ui/states.tsx";
import { Toasts } from "../ui/toasts.tsx";
import { EraseDialog } from "../views/erase/dialog.tsx";
import { BASE, useParams } from "./address.ts";
import { Boundary } from "./boundary.tsx";
import { Reach } from "./reach.tsx";
import { Sidebar } from "./sidebar.tsx";
import { SignedIn } from "./sign-in.tsx";
import { Inspector, VIEWS } from "./views.ts";
import { Withdrawn } from "./withdrawn.tsx";

function Workspace(): ReactNode {
  const [[path], [params, setParams]] = [useLocation(), useParams()];
  const memory = params.get("memory");
  const close = (): void => setParams({ memory: undefined });
  const { isLive, reset } = useLive();
  return (
    <div className="workspace">
      <a className="skip-link" href="#view">
        Skip to the content
      </a>
      <Sidebar isLive={isLive} />
      <main id="view" tabIndex={-1}>
        <Withdrawn reset={reset} />
        <Reach />
        <Boundary key={path}>
          <Suspense
            fallback={
              <Page title={VIEWS.find((view) => view.path === path)?.title ?? ""}>
                <Loading />
              </Page>
            }
          >
            <Switch>
              {VIEWS.map((view) => (
                <Route key={view.path} path={view.path}>
                  <view.component />
                </Route>
              ))}
              <Route>
                <Page title="Not found">
                  <Empty title="There is no such page">
                    <Link href="/">Go to the overview</Link>
                  </Empty>
                </Page>
              </Route>
            </Switch>
          </Suspense>
        </Boundary>
        {memory && (
          <Boundary
            frame={(failure) => (
              <Dialog kind="drawer" title="Memory" onClose={close}>
                {failure}
              </Dialog>
            )}
          >
            <Suspense>
              <Inspector id={memory} onClose={close} />
            </Suspense>
          </Boundary>
        )}
      </main>
      <EraseDialog />
    </div>
  );
}

export function App(): ReactNode {
  return (
    <QueryClientProvider client={queries}>
      <Router base={BASE}>
        <SignedIn>
          <Workspace />
        </SignedIn>
        <Toasts />
      </Router>
    </QueryClientProvider>
  );
}

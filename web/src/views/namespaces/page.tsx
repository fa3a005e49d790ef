import type { ReactNode } from "react";
import { useRead } from "../../api/hooks.ts";
import { useParams } from "../../shell/address.ts";
import { Segments } from "../../ui/controls.tsx";
import { Page } from "../../ui/layout.tsx";
import { Await } from "../../ui/states.tsx";
import { Namespaces, NewNamespace } from "./namespaces.tsx";
import { NewToken, Tokens } from "./tokens.tsx";
import "./namespaces.css";

const TABS = [
  ["", "Namespaces"],
  ["tokens", "Tokens"],
] as const;

export default function NamespacesPage(): ReactNode {
  const [params, setParams] = useParams();
  const tab = params.get("tab") === "tokens" ? "tokens" : "";
  return (
    <Page title="Namespaces" description="Where memories are kept, and who may reach them.">
      <Await query={useRead("whoAmI", {})}>
        {(me) => (
          <>
            <div className="page-head">
              <Segments label="Show" options={TABS} value={tab} onChange={(next) => setParams({ tab: next })} />
              {tab ? <NewToken me={me} /> : <NewNamespace me={me} />}
            </div>
            {tab ? <Tokens me={me} /> : <Namespaces me={me} />}
          </>
        )}
      </Await>
    </Page>
  );
}

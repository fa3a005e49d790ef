import { LogOut, Monitor, Moon, Sun } from "lucide-react";
import { type ReactNode, useEffect, useRef } from "react";
import { Link, useLocation } from "wouter";
import { useRead } from "../api/hooks.ts";
import type { Live } from "../api/live.ts";
import { IconButton } from "../ui/controls.tsx";
import { useHref, useScope } from "./address.ts";
import { signOut } from "./sign-out.tsx";
import { applyTheme, THEMES, type Theme, useTheme } from "./theme.ts";
import { VIEWS } from "./views.ts";

const THEME_ICONS = { system: Monitor, light: Sun, dark: Moon };
function ProjectPicker(): ReactNode {
  const [{ namespace }, [path, navigate], href] = [useScope(), useLocation(), useHref()];
  const names = useRead("listNamespaces", {}).data?.namespaces.map(({ name }) => name) ?? [];
  return (
    <select
      aria-label="Project"
      value={namespace ?? ""}
      onChange={({ target }) => navigate(href(path, { project: target.value }))}
    >
      <option value="">All projects</option>
      {[...new Set([...names, ...(namespace ? [namespace] : [])])].map((name) => (
        <option key={name} value={name}>
          {name}
        </option>
      ))}
    </select>
  );
}

function Footer({ isLive }: Live): ReactNode {
  const theme = useTheme();
  const principal = useRead("whoAmI", {}).data?.principal;
  const next = THEMES[(THEMES.indexOf(theme) + 1) % THEMES.length] as Theme;
  return (
    <div className="sidebar-foot">
      <span className="connection" role="status" data-live={isLive} title={principal && `Signed in as ${principal}`}>
        {isLive === undefined ? "Connecting" : isLive ? "Live" : "Offline"}
      </span>
      <IconButton
        icon={THEME_ICONS[theme]}
        label={`Theme: ${theme}. Switch to ${next}`}
        onClick={() => applyTheme(next)}
      />
      <IconButton icon={LogOut} label="Sign out" onClick={signOut} />
    </div>
  );
}

export function Sidebar({ isLive }: Live): ReactNode {
  const [[path], href] = [useLocation(), useHref()];
  const open = useRead("conflictStats", useScope().selection).data?.open;
  const views = useRef<HTMLElement>(null);
  // On a phone the views are a row that scrolls, and the count of conflicts widens it.
  useEffect(() => {
    views.current?.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest", inline: "center" });
  }, [path, open]);
  return (
    <header className="sidebar">
      <Link className="brand" href={href("/")}>
        <img src="/dashboard/icon.svg" alt="" width={26} height={26} />
        Tenax
      </Link>
      <ProjectPicker />
      <nav aria-label="Views" ref={views}>
        {VIEWS.map((view) => (
          <Link key={view.path} href={href(view.path)} aria-current={view.path === path ? "page" : undefined}>
            <view.icon size={17} />
            {view.title}
            {view.path === "/review" && Boolean(open) && (
              <span className="count" title="Open conflicts">
                {open}
              </span>
            )}
          </Link>
        ))}
      </nav>
      <Footer isLive={isLive} />
    </header>
  );
}

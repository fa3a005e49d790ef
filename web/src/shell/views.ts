import {
  Brain,
  Inbox,
  KeyRound,
  LayoutDashboard,
  type LucideIcon,
  MessagesSquare,
  ScanSearch,
  ScrollText,
  Share2,
  UserRound,
  Waypoints,
} from "lucide-react";
import { type ComponentType, lazy } from "react";

export interface View {
  path: string;
  title: string;
  icon: LucideIcon;
  component: ComponentType;
}

/** Each is loaded when it is first shown. */
export const VIEWS: View[] = [
  { path: "/", title: "Overview", icon: LayoutDashboard, component: lazy(() => import("../views/overview/page.tsx")) },
  { path: "/memories", title: "Memories", icon: Brain, component: lazy(() => import("../views/memories/page.tsx")) },
  { path: "/rules", title: "Rules", icon: ScrollText, component: lazy(() => import("../views/rules/page.tsx")) },
  { path: "/why", title: "Why this?", icon: ScanSearch, component: lazy(() => import("../views/why/page.tsx")) },
  { path: "/review", title: "Review", icon: Inbox, component: lazy(() => import("../views/review/page.tsx")) },
  { path: "/graph", title: "Graph", icon: Waypoints, component: lazy(() => import("../views/graph/page.tsx")) },
  {
    path: "/sessions",
    title: "Sessions",
    icon: MessagesSquare,
    component: lazy(() => import("../views/sessions/page.tsx")),
  },
  { path: "/profile", title: "Profile", icon: UserRound, component: lazy(() => import("../views/profile/page.tsx")) },
  { path: "/sharing", title: "Sharing", icon: Share2, component: lazy(() => import("../views/sharing/page.tsx")) },
  {
    path: "/namespaces",
    title: "Namespaces",
    icon: KeyRound,
    component: lazy(() => import("../views/namespaces/page.tsx")),
  },
];

/** Opens over any view whose address has `?memory=ID`. */
export const Inspector = lazy(() => import("../views/inspector/inspector.tsx"));

// First, so that a view's rules come after the shared ones that they refine.
import "./styles/index.css";
import { createRoot } from "react-dom/client";
// It reads the link before the sign-in clears that.
import "./api/link.ts";
import { App } from "./shell/app.tsx";
import { guardHistory } from "./shell/history.ts";
import { applyTheme, storedTheme } from "./shell/theme.ts";
import { guardGestures } from "./ui/gestures.ts";

guardGestures();
guardHistory();
applyTheme(storedTheme());
createRoot(document.getElementById("root") as HTMLElement).render(<App />);

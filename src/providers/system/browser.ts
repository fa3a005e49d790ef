import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { within } from "../../util/async.ts";

/** An opener that has not failed by then is the browser itself. */
const FAILS_WITHIN_MS = 1500;

function opener(): [string, ...string[]] {
  if (process.platform === "darwin") return ["open"];
  if (process.platform !== "win32") return ["xdg-open"];
  // By its path, since Windows looks in the working directory first.
  return [join(process.env.SystemRoot ?? "C:\\Windows", "System32", "rundll32.exe"), "url.dll,FileProtocolHandler"];
}

/** Takes a web address or an absolute path. False when there is nothing to open it with. */
export async function openInBrowser(target: string): Promise<boolean> {
  const [program, ...args] = opener();
  const child = spawn(program, [...args, target], { detached: true, stdio: "ignore" });
  const hasOpened = once(child, "exit").then(
    ([code]) => code === 0,
    () => false,
  );
  return (await within(FAILS_WITHIN_MS, hasOpened).finally(() => child.unref())) ?? true;
}

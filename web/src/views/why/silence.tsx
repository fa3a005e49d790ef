import { CirclePause, PowerOff } from "lucide-react";
import type { ReactNode } from "react";
import type { Silence as Reasons } from "../../../../src/model/hooks.ts";
import type { Rule } from "../../../../src/model/namespace.ts";
import { formatTime } from "../../ui/format.ts";
import { Empty } from "../../ui/states.tsx";
import "./why.css";

/** The user pastes it into a shell, which must not expand a glob or a variable in it. */
function argument(text: string): string {
  if (/^[\w./:@~-]+$/.test(text)) return text;
  return /^[a-z]:[\\/]/i.test(text) ? `"${text}"` : `'${text.replaceAll("'", "'\\''")}'`;
}

const removalOf = ({ path, remote = "" }: Rule): string =>
  `tenax rules remove ${path ? `--path ${argument(path)}` : `--remote ${argument(remote)}`}`;

export function Silence({ pause, rules, namespace }: Reasons & { namespace: string }): ReactNode {
  const isOff = rules.length > 0;
  return (
    <Empty title={isOff ? `Tenax is off in ${namespace}` : "Tenax is paused"} icon={isOff ? PowerOff : CirclePause}>
      <div className="stack">
        <p>
          {isOff
            ? `Your settings leave this project out, so agents get nothing here.${pause ? " Tenax is also paused." : ""}`
            : `Agents get nothing${pause?.until ? ` until ${formatTime(pause.until)}` : ""}.`}{" "}
          To turn it on, run:
        </p>
        <pre className="why-commands">{[...(pause ? ["tenax resume"] : []), ...rules.map(removalOf)].join("\n")}</pre>
      </div>
    </Empty>
  );
}

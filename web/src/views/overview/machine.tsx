// What only this machine knows: its agents' hooks, and its LLM's cost.
import type { ReactNode } from "react";
import { HOST_TABLE } from "../../../../src/model/conversation.ts";
import type { Output } from "../../api/client.ts";
import { useRead } from "../../api/hooks.ts";
import { counted, formatCount } from "../../ui/format.ts";
import { Age, Badge, type Tone, WithCode } from "../../ui/labels.tsx";
import { Card, Facts } from "../../ui/layout.tsx";
import { Await } from "../../ui/states.tsx";
import { Chart, ColumnPlot, formatDay, formatWholeDay } from "./chart.tsx";

type Health = NonNullable<Output<"machineHealth">["machine"]>;
type Host = Health["hosts"][number];

/** Hooks write to the local state, which sends no events. */
const REFRESH_MS = 10_000;
const SPEND_DAYS = 30;

const STATES: Record<Host["status"], [string, Tone]> = {
  ok: ["Working", "green"],
  reduced: ["Needs a look", "amber"],
  error: ["Broken", "red"],
};

function Advice({ text }: { text: string }): ReactNode {
  return (
    <p className="overview-advice">
      <WithCode text={text} />
    </p>
  );
}

function HostRow({ host, status, hasHooks, firedAt, event, lastCapture, problems }: Host): ReactNode {
  const [state, tone] = STATES[status];
  return (
    <li className="overview-host">
      <div className="row">
        <strong className="grow">{HOST_TABLE[host].title}</strong>
        <Badge tone={tone}>{state}</Badge>
      </div>
      {!hasHooks && <p className="muted">It has no hooks, and saves through MCP.</p>}
      {firedAt && (
        <p className="muted" title={event ?? undefined}>
          A hook fired <Age of={firedAt} />
        </p>
      )}
      {lastCapture ? (
        <p className="muted">
          Captured {counted(lastCapture.turns, "turn")} and {counted(lastCapture.memories, "memory", "memories")}{" "}
          <Age of={lastCapture.at} />
        </p>
      ) : (
        firedAt && <p className="muted">Nothing was captured yet</p>
      )}
      {problems.map((text) => (
        <Advice key={text} text={text} />
      ))}
    </li>
  );
}

function Capture({ hosts, problems }: Health): ReactNode {
  const notes =
    hosts.length > 0
      ? problems
      : [...problems, "No agent was found on this machine. Install one, then run `tenax setup`."];
  return (
    <Card title="Capture" aside="On this machine" isFlush>
      <ul className="list">
        {notes.map((text) => (
          <li key={text}>
            <Advice text={text} />
          </li>
        ))}
        {hosts.map((host) => (
          <HostRow key={host.host} {...host} />
        ))}
      </ul>
    </Card>
  );
}

/** The local state's days are this machine's, and so the browser's too. */
function lastDays(): string[] {
  const now = new Date();
  return Array.from({ length: SPEND_DAYS }, (_, place) => {
    const day = Date.UTC(now.getFullYear(), now.getMonth(), now.getDate() - (SPEND_DAYS - 1 - place));
    return new Date(day).toISOString().slice(0, 10);
  });
}

function Spend({ model, today, waiting, trouble, totals }: Health["llm"]): ReactNode {
  const points = lastDays().map((day) => {
    const { inputTokens = 0, outputTokens = 0, calls = 0 } = totals.find((total) => total.day === day) ?? {};
    const value = inputTokens + outputTokens;
    const detail = `${counted(value, "token")} in ${counted(calls, "call")}`;
    return { label: formatDay(day), value, title: formatWholeDay(day), detail };
  });
  const spent = points.reduce((sum, { value }) => sum + value, 0);
  return (
    <Card title="LLM spend" aside={model ?? "Off"}>
      <div className="stack">
        {model || spent > 0 ? (
          <Facts
            facts={[
              [
                "Today",
                today.cap
                  ? `${formatCount(today.tokens)} of ${counted(today.cap, "token")}`
                  : counted(today.tokens, "token"),
              ],
              [`${SPEND_DAYS} days`, counted(spent, "token")],
              ["Waiting", waiting > 0 && counted(waiting, "job")],
            ]}
          />
        ) : (
          <Advice text="Nothing is spent: Tenax works without an LLM. To have one read sessions too, set `llm` in `config.jsonc`." />
        )}
        {spent > 0 && (
          <Chart label={`Tokens on each of the last ${SPEND_DAYS} days`} size="small">
            <ColumnPlot points={points} />
          </Chart>
        )}
        {trouble && <Advice text={trouble} />}
      </div>
    </Card>
  );
}

export function Machine(): ReactNode {
  const query = useRead("machineHealth", {}, { everyMs: REFRESH_MS });
  return (
    <div className="overview-machine">
      <Await query={query}>
        {({ machine }) =>
          machine ? (
            <>
              <Capture {...machine} />
              <Spend {...machine.llm} />
            </>
          ) : (
            <Card title="Capture and LLM spend">
              <Advice text="These stay on the machine that each agent runs on. There, `tenax doctor` shows how capture is doing, `tenax usage` what the LLM has cost, and `tenax ui` both." />
            </Card>
          )
        }
      </Await>
    </div>
  );
}

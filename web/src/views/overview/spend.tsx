import type { ReactNode } from "react";
import { counted, formatCount } from "../../ui/format.ts";
import { Card, Facts } from "../../ui/layout.tsx";
import { Chart, ColumnPlot, formatDay, formatWholeDay } from "./chart.tsx";
import { Advice, type Machine } from "./health.tsx";

const SPEND_DAYS = 30;

/** The local state's days are this machine's, and so the browser's too. */
function lastDays(): string[] {
  const now = new Date();
  return Array.from({ length: SPEND_DAYS }, (_, place) => {
    const day = Date.UTC(now.getFullYear(), now.getMonth(), now.getDate() - (SPEND_DAYS - 1 - place));
    return new Date(day).toISOString().slice(0, 10);
  });
}

export function Spend({ model, today, waiting, totals }: Machine["llm"]): ReactNode {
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
      </div>
    </Card>
  );
}

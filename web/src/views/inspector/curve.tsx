import type { ReactNode } from "react";
import { Area, AreaChart, CartesianGrid, ReferenceLine, ResponsiveContainer, Tooltip, XAxis, YAxis } from "recharts";
import type { Decay } from "../../../../src/model/browse.ts";
import { formatDate, formatShare } from "../../ui/format.ts";
import { colourOf } from "../../ui/labels.tsx";

const YEAR_MS = 365 * 86_400_000;
const TICK = { fill: "var(--muted)", fontSize: 11.5 };
const TIP = { background: "var(--surface)", border: "1px solid var(--line-strong)", borderRadius: 8, fontSize: 12.5 };

export default function Curve({
  decay: { curve, now, fadesAt, archiveBelow, safeguard },
}: {
  decay: Decay;
}): ReactNode {
  const points = curve.map(({ at, strength }) => ({ time: Date.parse(at), strength }));
  const [start, end] = [points[0]?.time ?? 0, points.at(-1)?.time ?? 0];
  const parts = end - start > YEAR_MS ? ({ year: "numeric" } as const) : ({ day: "numeric" } as const);
  const dateOf = (time: number): string => new Date(time).toLocaleDateString("en", { month: "short", ...parts });
  const marked = (value: string, fill: string) => ({ ...TICK, value, fill, position: "insideTopLeft" as const });
  return (
    <ResponsiveContainer initialDimension={{ width: 320, height: 160 }}>
      <AreaChart data={points} margin={{ top: 8, right: 22 }} aria-label="Its strength over time, if it is not used">
        <CartesianGrid vertical={false} stroke="var(--line)" />
        <XAxis
          dataKey="time"
          type="number"
          domain={[start, end]}
          ticks={[0, 1, 2, 3].map((step) => start + ((end - start) * step) / 3)}
          tickFormatter={dateOf}
          tick={TICK}
          tickLine={false}
          height={22}
          stroke="var(--line-strong)"
        />
        <YAxis
          domain={[0, 1]}
          ticks={[0, 0.5, 1]}
          tickFormatter={(share) => formatShare(share)}
          tick={TICK}
          tickLine={false}
          axisLine={false}
          width={42}
        />
        <Tooltip
          isAnimationActive={false}
          contentStyle={TIP}
          labelFormatter={(time) => formatDate(new Date(Number(time)).toISOString())}
          formatter={(share) => [formatShare(Number(share)), "Strength"]}
        />
        <Area
          dataKey="strength"
          isAnimationActive={false}
          stroke={colourOf("teal")}
          strokeWidth={2}
          fill={colourOf("teal")}
          fillOpacity={0.1}
        />
        {!safeguard && <ReferenceLine y={archiveBelow} stroke={colourOf("amber")} strokeDasharray="4 4" />}
        {fadesAt && fadesAt > now && (
          <ReferenceLine
            x={Date.parse(fadesAt)}
            stroke={colourOf("amber")}
            label={marked("Fades", colourOf("amber"))}
          />
        )}
        <ReferenceLine x={Date.parse(now)} stroke="var(--muted)" label={marked("Now", "var(--text)")} />
      </AreaChart>
    </ResponsiveContainer>
  );
}

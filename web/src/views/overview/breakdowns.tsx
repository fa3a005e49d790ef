// Breakdowns of the active memories. Each part links to its memories.
import type { ReactNode } from "react";
import { Link } from "wouter";
import { useHref } from "../../shell/address.ts";
import { counted, formatCount, formatShare } from "../../ui/format.ts";
import { colourOf, type Tone, toneOfCategory } from "../../ui/labels.tsx";
import { Card } from "../../ui/layout.tsx";
import { Chart, ColumnPlot, RingPlot } from "./chart.tsx";
import type { Figures } from "./counts.tsx";

interface Share {
  name: string;
  count: number;
}

type Props = { figures: Figures };

const MOST_BARS = 8;
const TALLEST_BAR_PX = 36;
const PLOT = "var(--plot)";
const paler = (percent: number): string => `color-mix(in srgb, ${PLOT} ${percent}%, var(--surface))`;
const sumOf = (counts: number[]): number => counts.reduce((sum, count) => sum + count, 0);

function Bars({ field, shares, toneOf }: { field: string; shares: Share[]; toneOf(name: string): Tone }): ReactNode {
  const [href, most] = [useHref(), shares[0]?.count ?? 1];
  return (
    <ul className="overview-bars" style={{ maxHeight: shares.length * TALLEST_BAR_PX }}>
      {shares.map(({ name, count }) => (
        <li key={name}>
          <Link href={href("/memories", { [field]: name })}>
            <bdi title={name}>{name}</bdi>
            <span>
              <i style={{ width: `${(100 * count) / most}%`, background: colourOf(toneOf(name)) }} />
            </span>
            <b className="number">{formatCount(count)}</b>
          </Link>
        </li>
      ))}
    </ul>
  );
}

function Legend({ field, parts }: { field: string; parts: (Share & { value: string; fill: string })[] }): ReactNode {
  const href = useHref();
  return (
    <ul className="overview-legend">
      {parts.map(({ name, value, count, fill }) => (
        <li key={value}>
          <Link href={href("/memories", { [field]: value })}>
            <span>
              <i style={{ background: fill }} />
              {name}
            </span>
            <b className="number">{formatCount(count)}</b>
          </Link>
        </li>
      ))}
    </ul>
  );
}

export function Categories({ figures }: Props): ReactNode {
  const shown = figures.categories.slice(0, MOST_BARS);
  const others = figures.byStatus.active - sumOf(shown.map(({ count }) => count));
  return (
    <Card title="Categories" aside={others > 0 && `${formatCount(others)} in others`}>
      <Bars field="category" shares={shown} toneOf={toneOfCategory} />
    </Card>
  );
}

const toneOfEmotion = (name: string): Tone => (name === "frustration" ? "red" : name === "concern" ? "amber" : "teal");

export function Emotions({ figures: { emotions, byStatus } }: Props): ReactNode {
  const neutral = byStatus.active - sumOf(emotions.map(({ count }) => count));
  return (
    <Card title="Emotions" aside={`${formatCount(neutral)} neutral`}>
      {emotions.length > 0 ? (
        <Bars field="emotion" shares={emotions} toneOf={toneOfEmotion} />
      ) : (
        <p className="muted">None so far. A memory gets one when its words show it, such as relief at a fix.</p>
      )}
    </Card>
  );
}

/** In tenths. */
const BANDS = [
  { name: "Uncertain", value: "uncertain", from: 0, to: 6, fill: paler(32) },
  { name: "Likely", value: "likely", from: 6, to: 9, fill: paler(62) },
  { name: "Verified", value: "verified", from: 9, to: 10, fill: PLOT },
];

export function Confidence({ figures: { confidence } }: Props): ReactNode {
  const points = confidence.map((count, step) => ({
    label: (step / 10).toFixed(1),
    value: count,
    title: `From ${step / 10} to ${(step + 1) / 10}`,
    detail: counted(count, "memory", "memories"),
    fill: BANDS.find(({ to }) => step < to)?.fill,
  }));
  const bands = BANDS.map((band) => ({ ...band, count: sumOf(confidence.slice(band.from, band.to)) }));
  return (
    <Card title="Confidence" className="overview-wide">
      <Chart label={`Memories in each tenth of confidence, the lowest first: ${confidence.join(", ")}`} size="medium">
        <ColumnPlot points={points} />
      </Chart>
      <Legend field="certainty" parts={bands} />
    </Card>
  );
}

export function Terms({ figures: { byTerm, byStatus } }: Props): ReactNode {
  const parts = [
    { name: "Long-term", value: "long", count: byTerm.long, fill: PLOT },
    { name: "Short-term", value: "short", count: byTerm.short, fill: paler(32) },
  ];
  const share = formatShare(byTerm.long / (byStatus.active || 1));
  return (
    <Card title="Short and long term">
      <div className="overview-ring">
        <Chart label="Long-term against short-term memories" size="ring">
          <RingPlot parts={parts.map(({ count, fill }) => ({ value: count, fill }))} />
        </Chart>
        <p>
          <strong className="number">{share}</strong>
          <small className="muted">long-term</small>
        </p>
      </div>
      <Legend field="term" parts={parts} />
    </Card>
  );
}

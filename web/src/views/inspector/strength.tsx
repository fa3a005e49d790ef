import { lazy, type ReactNode, Suspense } from "react";
import type { Decay, Safeguard } from "../../../../src/model/browse.ts";
import { formatDate, formatShare } from "../../ui/format.ts";
import { Section } from "./parts.tsx";

const Curve = lazy(() => import("./curve.tsx"));

const SAFEGUARDS: Record<Safeguard, string> = {
  pinned: "It is pinned, so it never fades.",
  standing: "It is a person's standing preference or rule, so it never fades.",
  vouched: "It weakens while unused. A person stands behind it, so age alone will not archive it.",
  replaces: "It weakens while unused. It replaces an older memory, so it will not be archived.",
};

function outlookOf({ safeguard, fadesAt, now, archiveBelow }: Decay): string {
  if (safeguard) return SAFEGUARDS[safeguard];
  if (!fadesAt)
    return `It weakens while unused, but stays above ${formatShare(archiveBelow)}, where it would be archived.`;
  if (fadesAt <= now) return "It has faded. Unless it is used or pinned, the next upkeep archives it.";
  return `Unless it is used again, it fades into the archive around ${formatDate(fadesAt)}.`;
}

export function Strength({ decay }: { decay: Decay }): ReactNode {
  const parts = decay.parts.filter(({ contribution }) => Math.abs(contribution) >= 0.005);
  const isDisputed = parts.some(({ name }) => name === "interference");
  return (
    <Section title={`Strength ${formatShare(decay.strength)}`}>
      <p className="muted">
        {outlookOf(decay)} {isDisputed && "The curve leaves out what its conflicts take off."}
      </p>
      <div className="inspector-curve">
        <Suspense>
          <Curve decay={decay} />
        </Suspense>
      </div>
      <p className="inspector-parts muted small number">
        {parts.map(({ name, contribution }) => (
          <span key={name}>
            {name} <strong>{`${contribution > 0 ? "+" : "−"}${Math.round(Math.abs(contribution) * 100)}`}</strong>
          </span>
        ))}
      </p>
    </Section>
  );
}

import { ChevronRight } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { isFromSharedFile } from "../../../../src/model/memory.ts";
import type { Hit, LeftOut } from "../../../../src/model/search.ts";
import { useHref } from "../../shell/address.ts";
import { formatShare } from "../../ui/format.ts";
import { Age, Badge, CategoryBadge, MemoryLink } from "../../ui/labels.tsx";
import { grouped } from "./parts.ts";

const signed = new Intl.NumberFormat("en", { minimumFractionDigits: 3, signDisplay: "exceptZero" }).format;

function Score({ hit: { score, explanation = [] }, best }: { hit: Hit; best: number }): ReactNode {
  const groups = grouped(explanation);
  // The bar's length is the total score, so negative parts shrink the positive ones in proportion.
  const gains = groups.reduce((all, { sum }) => all + Math.max(0, sum), 0);
  const percentPerPoint = score > 0 && gains > 0 ? (100 * score) / (best * gains) : 0;
  return (
    <details className="why-score small">
      <summary>
        <ChevronRight size={14} />
        <strong className="number">Score {score.toFixed(2)}</strong>
        <span className="why-meter why-shares" aria-hidden>
          {groups.map(({ name, tone, sum }) => (
            <i key={name} data-tone={tone} style={{ width: `${Math.max(0, sum * percentPerPoint)}%` }} />
          ))}
        </span>
        {groups.map(({ name, tone, sum }) => (
          <span key={name} className="why-key muted number" data-tone={tone}>
            {name} {sum.toFixed(2)}
          </span>
        ))}
      </summary>
      <dl className="why-parts">
        {groups.flatMap(({ tone, parts }) =>
          parts.map(({ words, contribution }) => (
            <div key={words}>
              <dt className="why-key" data-tone={tone}>
                {words}
              </dt>
              <dd className="number">{signed(contribution)}</dd>
            </div>
          )),
        )}
      </dl>
    </details>
  );
}

interface HitRowProps {
  hit: Hit;
  floor: number;
  /** The highest score on the page, which fills a bar. */
  best: number;
  /** Among those given. */
  place?: number;
  /** Why it was left out. */
  reason?: string;
  because?: LeftOut["because"];
  /** It is in a team's replica, which this dashboard cannot open. */
  isTeams: boolean;
}

export function HitRow({ hit, floor, best, place, reason, because, isTeams }: HitRowProps): ReactNode {
  const { id, content, abstract = content, shown, category, namespace, at, relevance, conflicts, stale } = hit;
  const { session, speaker } = hit;
  const [isTurn, href] = [hit.type === "turn", useHref()];
  const isFile = isFromSharedFile({ slug: hit.uri?.split("/").at(-1) ?? "" });
  // A passage's floor is another, which depends on the best passage.
  const isWeak = isTurn ? because === "floor" : relevance < floor;
  const passage = (shown ?? content).replace(/\s+/g, " ");
  return (
    <li className="why-hit">
      <div className="why-memory">
        <p>
          {place && <span className="muted number">{place}. </span>}
          {isTeams || isFile ? (
            <span className="text clamp">{isTurn ? passage : abstract}</span>
          ) : isTurn ? (
            <Link className="memory-link text clamp" href={href("/sessions", { session, in: namespace, turn: id })}>
              {passage}
            </Link>
          ) : (
            <MemoryLink id={id}>{abstract}</MemoryLink>
          )}
        </p>
        <div className="row small muted">
          {reason && <Badge tone={because === "had" ? "teal" : isWeak ? "grey" : "amber"}>{reason}</Badge>}
          {category && <CategoryBadge category={category} />}
          {isTurn && <Badge tone="grey">{speaker ? `Passage, said by ${speaker}` : "Passage"}</Badge>}
          {!isTurn && shown && shown !== content && <Badge tone="amber">Shortened to fit</Badge>}
          {isFile && <Badge tone="grey">A file in the repository</Badge>}
          {conflicts && <Badge tone="red">Disputed</Badge>}
          {stale && <Badge tone="amber">Its code has changed</Badge>}
          <span className="text">{namespace}</span>·<Age of={at} />
        </div>
      </div>
      <div className="why-relevance small" title="The chance that the prompt was after it. The mark is the floor.">
        <span className="muted">Relevance</span>
        <strong className="number">{formatShare(relevance)}</strong>
        <span className="why-meter" aria-hidden>
          <i data-tone={isWeak ? "grey" : "teal"} style={{ width: `${100 * relevance}%` }} />
          {!isTurn && <b style={{ left: `${100 * floor}%` }} />}
        </span>
      </div>
      <Score hit={hit} best={best} />
    </li>
  );
}

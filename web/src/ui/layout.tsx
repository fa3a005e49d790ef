import type { ReactNode } from "react";
import { useKeys } from "./keys.ts";
import { undoLatest } from "./toasts.tsx";

interface PageProps {
  title: string;
  description?: ReactNode;
  actions?: ReactNode;
  /** What "u" does, in place of the latest toast's Undo. */
  onUndo?(): void;
  children?: ReactNode;
}

export function Page({ title, description, actions, onUndo = undoLatest, children }: PageProps): ReactNode {
  useKeys({ u: onUndo });
  return (
    <div className="page">
      <title>{`${title} · Tenax`}</title>
      <div className="page-head">
        <div>
          <h1>{title}</h1>
          {description && <p className="muted">{description}</p>}
        </div>
        {actions && <div className="row">{actions}</div>}
      </div>
      {children}
    </div>
  );
}

interface CardProps {
  title?: string;
  /** Beside the title. */
  aside?: ReactNode;
  /** For a list or a table, which goes from edge to edge. */
  isFlush?: boolean;
  className?: string;
  children: ReactNode;
}

export function Card({ title, aside, isFlush, className = "", children }: CardProps): ReactNode {
  return (
    <section className={`card ${isFlush ? "flush" : ""} ${className}`}>
      {title && (
        <div className="card-head">
          <h2>{title}</h2>
          {aside && <div className="row muted">{aside}</div>}
        </div>
      )}
      {children}
    </section>
  );
}

/** Labels and their values, without those that have none. */
export function Facts({ facts }: { facts: readonly (readonly [string, ReactNode])[] }): ReactNode {
  return (
    <dl className="facts">
      {facts
        .filter(([, value]) => value || value === 0)
        .map(([label, value]) => (
          <div key={label}>
            <dt>{label}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}

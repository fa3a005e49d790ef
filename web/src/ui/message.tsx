import type { ReactNode } from "react";

/** A message from the engine, with what it puts in backticks as code. All of it stays text. */
export function Message({ text }: { text: string }): ReactNode {
  return text.split(/`([^`\n]+)`/).map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part));
}

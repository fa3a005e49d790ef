import type { ReactNode } from "react";

/** A message from the engine, with what it puts in backticks as code. All of it stays text. */
export function Message({ text }: { text: string }): ReactNode {
  return text.split(/`([^`\n]+)`/).map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part));
}

/** Why something that the user just tried has failed. Nothing without a text. */
export function Alert({ text }: { text: string | undefined }): ReactNode {
  if (!text) return null;
  return (
    <p className="danger text" role="alert">
      <Message text={text} />
    </p>
  );
}

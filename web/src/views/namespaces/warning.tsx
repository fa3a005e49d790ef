import { TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { Message } from "../../ui/message.tsx";

/** What a grant or a token still lacks, in the engine's words. */
export function Warning({ text }: { text: string | undefined }): ReactNode {
  if (!text) return null;
  return (
    <p className="namespaces-warning small">
      <TriangleAlert size={14} />
      <span>
        <Message text={text} />
      </span>
    </p>
  );
}

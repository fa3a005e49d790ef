import type { Tenax } from "../../src/operations/client.ts";

/** Records a session in which the user said these, each kept as a memory. */
export function captureSession(tenax: Tenax, key: string, said: string[]) {
  const at = new Date().toISOString();
  return tenax.recordConversation({
    ...{ host: "codex", key, isOver: true },
    turns: said.map((content, index) => ({ ref: `t${index}`, speaker: "user", content, at })),
    finds: said.map((content, index) => ({ ref: `t${index}`, origin: "said", category: "decision", content, at })),
  });
}

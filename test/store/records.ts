import { appraised, memoryFrom } from "../../src/engine/write/enrich.ts";
import { newId, newNamespaceId } from "../../src/model/ids.ts";
import { toUnitLength } from "../../src/providers/models/embedding/embedder.ts";

export const author = { at: "2026-03-01T00:00:00.000Z", principal: "owner", agent: "test" };
export const edit = { action: "updated", reason: "requested" } as const;

export function namespaceNamed(name: string, owner = author.principal) {
  const times = { createdAt: author.at, updatedAt: author.at };
  return { id: newNamespaceId(), name, owner, description: null, stack: [], sealed: false, state: {}, ...times };
}

export const memoryOf = async (content: string, fields = {}) => ({
  ...appraised(await memoryFrom({ content }, author.principal, new Date(author.at)), new Map()),
  ...fields,
});
export const turnOf = (ref: string, content = `turn ${ref}`) => ({
  id: newId(),
  ref,
  speaker: "Ada",
  content,
  at: author.at,
  principal: author.principal,
  createdAt: author.at,
});
export const embedding = (values: number[], model = "m") => ({
  model,
  vector: toUnitLength(Float32Array.from(values)),
});

export const linkOf = (source: string, target: string) =>
  ({
    id: newId(),
    source,
    target,
    type: "supports",
    reason: null,
    weight: 1,
    automatic: false,
    createdAt: author.at,
  }) as const;

export const sessionOf = (fields = {}) => ({
  ...{ id: newId(), agent: "test", principal: author.principal, status: "ended", intent: null, summary: "done" },
  ...{ workingState: null, worktree: null, branch: null, parent: null, hostSession: null, trace: null },
  ...{ startedAt: author.at, endedAt: author.at, ending: null, handoffState: null, ...fields },
});

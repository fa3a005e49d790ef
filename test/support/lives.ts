// Stores with a past: seeded runs of whatever people and agents do.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { temporaryFolder } from "./helpers.ts";

const TEXTS = [
  "The request timeout is 10 seconds",
  "The request timeout is 45 seconds",
  "Use Jest for unit tests",
  "Use Vitest for unit tests",
  "Never use Jest for unit tests",
  "Redis holds the cache",
  "The cache is held by Redis",
  "部署前先清理redis缓存",
];
const text = fc.oneof(
  { arbitrary: fc.constantFrom(...TEXTS), weight: 3 },
  fc.string({ unit: "grapheme", minLength: 1 }).map((each) => `Odd ${each}\n"\\\u2028`),
);
const logged = fc.record({
  kind: fc.nat(),
  namespace: fc.constantFrom("shop", "shop", "global", "Zoë 林"),
  content: text,
  pick: fc.nat(),
  score: fc.double({ min: 0, max: 1, noNaN: true }).map(Math.abs),
  metadata: fc.dictionary(fc.string(), fc.jsonValue({ maxDepth: 2 }), { maxKeys: 2, noNullPrototype: true }),
});
export const lives = fc.array(logged, { minLength: 25, maxLength: 50 });

export async function live(tenax, history) {
  const ids: string[] = [];
  for (const { kind, namespace, content, pick, score, metadata } of history) {
    const [id, other] = [ids[pick % ids.length], ids.at(-1)];
    const save = (more = {}) => tenax.save({ namespace, content, ...more }).then((saved) => ids.push(saved.id));
    const actions = [
      ...[save, save, save, () => save({ metadata, importance: score, tags: ["a", "Zoë"], at: "2021-03-04" })],
      () => save({ visibility: "private", agent: "codex", pinned: true }),
      () => tenax.update({ id, content }),
      () => tenax.forget({ id }),
      () => tenax.supersede({ id, by: other }),
      () => tenax.relate({ source: id, target: pick % 2 ? other : "entity:Redis", reason: content }),
      () => tenax.undo({ namespace }),
      () => tenax.ingest({ namespace, session: `s${pick % 2}`, turns: [{ speaker: "user", content }] }),
      () => tenax.shareTranscript({ namespace, session: "s0" }),
      () => tenax.handoff({ namespace, agent: "codex", summary: content }).then(() => tenax.context({ namespace })),
      () =>
        tenax.recordConversation({
          namespace,
          host: "codex",
          key: `k${pick % 2}`,
          isOver: false,
          commands: ["make"],
          turns: [],
          finds: [],
        }),
      () => tenax.giveFeedback({ id, kind: "used" }),
      () => tenax.recall({ namespace, query: content }),
      () => tenax.addAlias({ namespace, entity: "Redis", alias: "the cache" }),
      () => tenax.grant({ namespace, principal: "reader" }),
      () => tenax.addProject({ name: namespace, path: temporaryFolder(), stack: ["ts"], description: content }),
      () => tenax.upkeep(),
      async () => {
        const [conflict] = (await tenax.listConflicts({ namespace })).conflicts;
        if (conflict) await tenax.resolveConflict({ id: conflict.id, strategy: pick % 2 ? "merge" : "keep_both" });
      },
    ];
    // Many of these do not apply to the store as it is, and are refused.
    await actions[kind % actions.length]().catch((error) => {
      if (error.name !== "TenaxError") throw error;
    });
  }
}

export async function exported(tenax, input = {}) {
  const path = join(temporaryFolder(), "export.jsonl");
  const { counts } = await tenax.export({ path, ...input });
  return { path, counts, text: readFileSync(path, "utf8") };
}

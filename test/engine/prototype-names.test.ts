// Words such as "constructor" are ordinary text, wherever a user may put them.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, it } from "vitest";
import { contentsOf, open, temporaryFolder } from "../support/helpers.ts";
import { writeTranscript } from "../support/transcripts.ts";

const NAMES = Object.getOwnPropertyNames(Object.prototype);
const anyName = fc.constantFrom(...NAMES);
/** Each name in every role at once, and then mixed. */
const RUNS = { seed: 1, numRuns: NAMES.length + 6, examples: NAMES.map((name): [string, string] => [name, name]) };

it("the names on Object.prototype go through save, search, capture and import", async () => {
  await fc.assert(
    fc.asyncProperty(anyName, anyName, async (word, label) => {
      const [tenax, copy, folder] = [await open(), await open(), temporaryFolder()];
      const [namespace, content] = [label, `Do not use the ${word} directly, it takes 5${word.toLowerCase()}`];
      const labels = { category: label, tags: [label], entities: [word] };
      const { id } = await tenax.save({ namespace, content, ...labels });
      await tenax.save({ namespace, content: `The ${word} is ${label} now` });
      expect(await tenax.get({ id })).toMatchObject({ content, tags: [expect.stringMatching(new RegExp(label, "i"))] });
      expect(contentsOf((await tenax.search({ namespace, query: `${word} directly` })).hits)).toContain(content);
      expect((await tenax.recall({ namespace, query: content })).text).toContain(word);
      expect((await tenax.context({ namespace })).text).toContain(content);
      expect(Object.values((await tenax.status()).byCategory).reduce((sum, count) => sum + count)).toBe(2);

      const decision = `We decided to use Postgres for the ${word} service.`;
      const beats = [
        { user: decision },
        { run: word, exit: 1, output: `Error: ${label} not found` },
        { edit: label, to: `${word} = 1` },
        { run: word },
        { agent: `The ${word} is gone.` },
      ];
      const captured = await tenax.curate({
        namespace,
        path: writeTranscript("claude-code", folder, beats, folder, word),
      });
      expect(contentsOf(captured.memories)).toContain(decision);

      const path = join(folder, "all.jsonl");
      await tenax.export({ path });
      await copy.import({ path });
      const held = async (store) => contentsOf((await store.list({ namespace })).memories).sort();
      expect(await held(copy)).toEqual(await held(tenax));
      const rows = join(folder, "rows.csv");
      writeFileSync(rows, `content,category,tags,${word}\nA row on ${word},${label},${label},${label}\n`);
      await copy.import({ path: rows, namespace });
      expect(await held(copy)).toContain(`A row on ${word}`);
      await Promise.all([tenax.close(), copy.close()]);
    }),
    { ...RUNS, endOnFailure: true },
  );
}, 120_000);

it.each(NAMES)("an item has no field %s unless it was given one", async (name) => {
  const { filterTest } = await import("../../src/engine/write/items.ts");
  expect(filterTest({ [name]: { $ne: null } })({})).toBe(filterTest({ other: { $ne: null } })({}));
  expect(filterTest({ [name]: {} })({})).toBe(filterTest({ other: {} })({}));
});

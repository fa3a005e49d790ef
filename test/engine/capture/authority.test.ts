import { expect, test } from "vitest";
import { objectionTo } from "../../../src/engine/capture/curation/decisions.ts";
import { memoryFrom } from "../../../src/engine/write/enrich.ts";

test.each([
  ["trunk", null, undefined],
  ["develop", null, undefined],
  ["develop", "main", "it comes from an unmerged branch"],
  ["spike", null, "it comes from an unmerged branch"],
])("a model's verdict for a fact from %s, where the default branch is %s", async (branch, defaultBranch, objection) => {
  const memory = await memoryFrom({ content: "The gateway listens on 8443" }, "local", new Date());
  expect(await objectionTo(undefined as never, { ...memory, branch }, memory, defaultBranch)).toBe(objection);
});

// held-out-languages.json is model-written and model-labelled, and no weight was fitted on it. Each question is about
// the memory at its index.
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { openMemory, type Tenax } from "../../../src/index.ts";
import languages from "../../fixtures/held-out-languages.json" with { type: "json" };
import { contentsOf, temporaryFolder } from "../../support/helpers.ts";

const OTHERS = Object.keys(languages).filter((name) => name !== "en");
const GAP = 0.1;

function measuring(embedder: "local" | "none") {
  let tenax: Tenax;
  const english = { injected: 0, silent: 0 };
  const given = async (namespace, query) => contentsOf((await tenax.recall({ namespace, query })).hits);

  /** Questions in one language, to the memories in another. */
  async function measure(asked: string, namespace: string) {
    const [{ questions, unrelated }, { memories }] = [languages[asked], languages[namespace]];
    const figures = { injected: 0, silent: 0 };
    for (const [index, query] of questions.entries())
      if ((await given(namespace, query)).includes(memories[index])) figures.injected += 1 / questions.length;
    for (const query of unrelated)
      if ((await given(namespace, query)).length === 0) figures.silent += 1 / unrelated.length;
    return figures;
  }

  beforeAll(async () => {
    const home = temporaryFolder();
    tenax = await openMemory({ home, cwd: home, embedder });
    for (const [namespace, { memories }] of Object.entries(languages))
      await tenax.saveMany({ namespace, memories: memories.map((content) => ({ content })) });
    Object.assign(english, await measure("en", "en"));
  }, 120_000);
  afterAll(() => tenax.close());
  return { english, measure };
}

describe("recall with the default model", () => {
  const { english, measure } = measuring("local");

  it("is good in English", () => {
    expect(english.injected).toBeGreaterThan(0.85);
    expect(english.silent).toBeGreaterThan(0.85);
  });

  // The aim is GAP for all. Chinese falls short of it, and so do the three that no weight was fitted for.
  it.each([
    ["de", GAP, GAP],
    ["es", GAP, GAP],
    ["ja", GAP, GAP],
    ["zh", 0.15, GAP],
    ["ko", 0.25, GAP],
    ["pl", 0.3, 0.15],
    ["ru", 0.35, GAP],
  ])("finds in %s, and between it and English, within %f of English", async (name, injectedGap, silentGap) => {
    const pairs = [await measure(name, name), await measure(name, "en"), await measure("en", name)];
    const mean = (figure) => pairs.reduce((sum, each) => sum + each[figure], 0) / pairs.length;
    expect(mean("injected")).toBeGreaterThanOrEqual(english.injected - injectedGap);
    expect(mean("silent")).toBeGreaterThanOrEqual(english.silent - silentGap);
  });
});

describe("recall by keyword", () => {
  const { english, measure } = measuring("none");

  it.each(OTHERS)("is as silent in %s as in English", async (name) => {
    expect((await measure(name, name)).silent).toBeGreaterThanOrEqual(english.silent - GAP);
  });
});

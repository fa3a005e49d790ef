import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { MODEL_DIR } from "../../../scripts/sandbox.ts";
import { contentsOf, open, repository, temporaryFolder } from "../../support/helpers.ts";
import { type Beat, writeTranscript } from "../../support/transcripts.ts";

const PORT = "The staging server runs on port 8080";

async function knowing(content: string, options = {}) {
  const folder = temporaryFolder();
  const cwd = repository(join(folder, "shop"));
  const tenax = await open({ cwd, ...options });
  await tenax.save({ content, at: "2020-01-01" });
  let sessions = 0;
  const work = (...beats: Beat[]) =>
    tenax.curate({ path: writeTranscript("claude-code", folder, beats, cwd, `s${++sessions}`) });
  return { tenax, work, current: async () => contentsOf((await tenax.list()).memories) };
}

describe("a correction of a current memory", () => {
  it.each([
    [PORT, "Actually the staging server runs on port 9090 now", "the staging server runs on port 9090 now"],
    [PORT, "The staging server no longer runs on port 8080", "The staging server no longer runs on port 8080"],
    [
      "The rate limit is 100 requests",
      "Update: the rate limit is now 500 requests",
      "the rate limit is now 500 requests",
    ],
    ["Dana is the tech lead", "Omar is the tech lead now", "Omar is the tech lead now"],
  ])("is kept, and retires %s", async (old, user, kept) => {
    const { work, current } = await knowing(old);
    await work({ user });
    expect(await current()).toEqual([kept]);
  });

  it("is kept with the default models, also after an account of work", async () => {
    const { work, current } = await knowing(PORT, { embedder: "local", modelDir: MODEL_DIR });
    await work({ user: "Correction: the staging server now runs on port 9090, not 8080" });
    expect(await current()).toEqual(["the staging server now runs on port 9090, not 8080"]);
    await work(
      { user: "deploy it" },
      { agent: "I built it. I pushed it. I waited. I looked. It is up." },
      { user: "The staging server runs on port 7070 now" },
    );
    expect(await current()).toEqual(["The staging server runs on port 7070 now"]);
  }, 60_000);

  it("opens a conflict in another language", async () => {
    const { tenax, work } = await knowing("Der Staging-Server läuft auf Port 8080");
    await work({ user: "Der Staging-Server läuft jetzt auf Port 9090" });
    expect((await tenax.listConflicts()).conflicts).toHaveLength(1);
  });

  it.each([
    [PORT, "The staging server runs on port 9090 now?"],
    [PORT, "Maybe the staging server runs on port 9090"],
    [PORT, "The staging server runs on port 9090 today"],
    [PORT, "> The staging server runs on port 9090 now"],
    [PORT, "translate into German:\n\nThe staging server runs on port 9090 now"],
    [PORT, "Actually the mail server runs on port 9090 now"],
    ["Do not restart the staging server", "restart the staging server"],
  ])("%s is not corrected by %j, however often it is said", async (old, user) => {
    const { work, current } = await knowing(old);
    await work({ user });
    await work({ user });
    expect(await current()).toEqual([old]);
  });
});

it("a huge reply keeps its conclusion, and nothing of a private part that opens in its middle", async () => {
  const { tenax, work } = await knowing(PORT);
  const filler = "One more line of the report.\n".repeat(3000);
  await work({
    agent: `Opening. ${filler}<private>${"Marmot hides.\n".repeat(500)}</private>\nThe walrus was to blame.`,
  });
  const [{ content }] = (await tenax.search({ query: "walrus", only: "turns" })).hits;
  expect(content).toMatch(/^Opening\..*The walrus was to blame\.$/s);
  expect(content).not.toContain("Marmot");
});

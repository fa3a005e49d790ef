// A store of each released format, with its export. Once released, neither file is ever written again.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import fc from "fast-check";
import { beforeAll, expect, it } from "vitest";
import { openMemory } from "../../src/index.ts";
import { loadBinding, release } from "../../src/providers/system/sqlite.ts";
import { MIGRATIONS } from "../../src/store/sql/migrate.ts";
import { hashingEmbedder, open, temporaryFolder } from "../support/helpers.ts";
import { exported, live, lives } from "../support/lives.ts";

const FORMATS = join(import.meta.dirname, "..", "fixtures", "formats");
const embedder = hashingEmbedder("kept", 16);
const recordsIn = (text: string) =>
  text
    .trim()
    .split("\n")
    .slice(1)
    .map((line) => JSON.parse(line));

beforeAll(async () => {
  if (!process.env.VITEST_KEEP_FORMAT) return;
  const [home, folder] = [temporaryFolder(), join(FORMATS, String(MIGRATIONS.length))];
  const tenax = await openMemory({ home, cwd: home, embedder });
  const withoutFolders = { ...tenax, addProject: ({ path, ...details }) => tenax.addProject(details) };
  await live(withoutFolders, fc.sample(lives, { seed: 1, numRuns: 3 }).flat());
  await tenax.save({ namespace: "shop", content: "Kept for every later version" });
  await tenax.purge({ id: (await tenax.save({ content: "Purged for good" })).id });
  mkdirSync(folder, { recursive: true });
  await tenax.export({ path: join(folder, "export.jsonl"), force: true });
  await tenax.close();
  writeFileSync(join(folder, "tenax.db.gz"), gzipSync(readFileSync(join(home, "tenax.db"))));
});

it("today's format is among them; VITEST_KEEP_FORMAT=1 writes it", () => {
  expect(readdirSync(FORMATS)).toContain(String(MIGRATIONS.length));
});

it("the handoffs of format 6 become searchable", async () => {
  const home = temporaryFolder();
  writeFileSync(join(home, "tenax.db"), gunzipSync(readFileSync(join(FORMATS, "6", "tenax.db.gz"))), { mode: 0o600 });
  const { listSessions, search } = await open({ home, embedder });
  const { sessions } = await listSessions({ allProjects: true, open: true });
  expect(sessions).not.toEqual([]);
  for (const { id, namespace, summary } of sessions) {
    const { hits } = await search({ namespace, query: summary, only: "turns", limit: 50 });
    expect(hits).toContainEqual(expect.objectContaining({ id, ref: "handoff" }));
  }
});

it("the journal that came with format 6 keeps its injections", async () => {
  const home = temporaryFolder();
  writeFileSync(join(home, "journal.db"), gunzipSync(readFileSync(join(FORMATS, "6", "journal.db.gz"))));
  const { activity } = await (await open({ home })).hookActivity({ since: "2000-01-01", allProjects: true });
  expect(activity.injections).toMatchObject([{ occasion: null, text: expect.stringContaining("port 7001") }]);
  expect(activity.lastAt).toBe(activity.injections[0].at);
});

it.each(readdirSync(FORMATS))("the store and the export of format %s open whole", async (format) => {
  const [home, path] = [temporaryFolder(), join(FORMATS, format, "export.jsonl")];
  writeFileSync(join(home, "tenax.db"), gunzipSync(readFileSync(join(FORMATS, format, "tenax.db.gz"))), {
    mode: 0o600,
  });
  const [migrated, imported] = [await open({ home, embedder }), await open({ embedder })];
  await imported.import({ path });
  for (const tenax of [migrated, imported]) {
    expect(recordsIn((await exported(tenax)).text)).toMatchObject(recordsIn(readFileSync(path, "utf8")));
    expect((await tenax.doctor()).checks.filter(({ status }) => status === "error")).toEqual([]);
    const { mode, hits } = await tenax.search({ namespace: "shop", query: "later versions" });
    expect([mode, hits[0].content]).toEqual(["hybrid", "Kept for every later version"]);
  }
});

it("a long turn of format 6 answers at once, and gets its passages in the background", async () => {
  const home = temporaryFolder();
  const path = join(home, "tenax.db");
  writeFileSync(path, gunzipSync(readFileSync(join(FORMATS, "6", "tenax.db.gz"))), { mode: 0o600 });
  const inFile = async (work) => {
    const database = new (loadBinding().DatabaseSync)(path);
    const result = work(database);
    await release(database);
    return result;
  };
  const { id, content } = await inFile((database) => {
    const turn = database.prepare("select id, content from turns where principal = 'local' limit 1").get();
    // Only stop words are added, so its entry stays as that format would have made it.
    database.prepare("update turns set content = content || ? where id = ?").run(" And so it is.".repeat(90), turn.id);
    return turn;
  });
  const tenax = await open({ home, embedder });
  const pieces = () => inFile((database) => database.prepare("select pieces from entries where record = ?").all(id));
  const errors = async () => (await tenax.doctor()).checks.filter(({ status }) => status === "error");
  const isFound = async () =>
    (await tenax.search({ query: content, allProjects: true, limit: 50 })).hits.some((hit) => hit.id === id);
  expect([await pieces(), await errors(), await isFound()]).toEqual([[{ pieces: 0 }], [], true]);
  await tenax.settle();
  expect((await pieces()).length).toBeGreaterThan(2);
  expect([await errors(), await isFound()]).toEqual([[], true]);
});

// The store's and the journal's files: released, missing, emptied, corrupt and read-only.
import { spawn } from "node:child_process";
import { once } from "node:events";
import {
  chmodSync,
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  statSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { describe, expect, it, onTestFinished } from "vitest";
import { BIN, ROOT } from "../../scripts/sandbox.ts";
import { isLocked, releaseLock, takeLock } from "../../src/providers/system/lock.ts";
import { prefersBuiltIn } from "../../src/providers/system/sqlite.ts";
import { openLocalState } from "../../src/store/sqlite/local-state-file.ts";
import { contentsOf, open, repository, run, sandbox, temporaryFolder } from "../support/helpers.ts";

const FACT = "We chose pnpm as the package manager";
const PAGE_BYTES = 4096;

const oldStore = (format: number) =>
  gunzipSync(readFileSync(join(ROOT, `test/fixtures/formats/${format}/tenax.db.gz`)));

function openFilesIn(folder: string): string[] {
  const targets = readdirSync("/proc/self/fd").flatMap((descriptor) => {
    try {
      return readlinkSync(`/proc/self/fd/${descriptor}`);
    } catch {
      return [];
    }
  });
  return targets.filter((target) => target.startsWith(realpathSync(folder)));
}

it.each([
  ["20.19.0", undefined, false],
  ["22.22.3", "3.51.3", false],
  ["24.0.0", "3.49.1", false],
  ["24.14.0", "3.51.2", false],
  ["25.0.0", "3.9.10", false],
  ["24.15.0", "3.51.3", true],
  ["24.16.0", "3.54.1", true],
  ["26.0.0", "4.0.0", true],
])("on Node %s with SQLite %s, using the built-in one is %s", (node, sqlite, expected) => {
  expect(prefersBuiltIn({ node, sqlite })).toBe(expected);
});

describe.runIf(process.platform === "linux")("closing", () => {
  it("releases every file, whatever was done and whichever errors are still held", async () => {
    const home = temporaryFolder();
    const errors: unknown[] = [];
    for (let round = 0; round < 3; round++) {
      const tenax = await open({ home });
      const { id } = await tenax.save({ content: `${FACT} in round ${round}` });
      await tenax.search({ query: "pnpm" });
      await tenax.doctor();
      await tenax.restoreBackup(await tenax.backup().then(({ path }) => ({ path })));
      await tenax.purge({ id });
      errors.push(await tenax.get({ id }).catch((error) => error));
      expect(openFilesIn(home)).toContain(join(realpathSync(home), "journal.db"));
      await tenax.close();
      expect(openFilesIn(home)).toEqual([]);
      expect(readdirSync(home).filter((name) => /-(wal|shm)$/.test(name))).toEqual([]);
    }
    expect(errors).toHaveLength(3);
  });

  it("releases a store that did not open", async () => {
    const home = temporaryFolder();
    await (await open({ home })).close();
    const bytes = readFileSync(join(home, "tenax.db"));
    writeFileSync(join(home, "tenax.db"), bytes.fill(7, 200));
    const error = await open({ home }).catch((thrown) => thrown);
    expect(openFilesIn(home)).toEqual([]);
    expect(error.code).toBe("store_corrupt");
  });

  it("releases a lock, and a failed attempt at it", () => {
    const folder = temporaryFolder();
    const lock = takeLock(folder);
    expect(isLocked(folder)).toBe(true);
    releaseLock(lock);
    expect(isLocked(folder)).toBe(false);
    expect(openFilesIn(folder)).toEqual([]);
  });
});

it("opens again after its folder was copied and another process wrote to it", async () => {
  const { home, json } = sandbox();
  const first = await open({ home });
  await first.save({ content: FACT });
  await first.close();
  cpSync(home, temporaryFolder(), { recursive: true });
  await json(["save", "Redis runs on port 6379"]);
  const again = await open({ home });
  expect((await again.list()).memories).toHaveLength(2);
  expect((await again.doctor()).healthy).toBe(true);
});

describe("corrupt local state", () => {
  it.each([
    ["its header", 0],
    ["its schema", 100],
    ["its tables", PAGE_BYTES],
  ])("is set aside by a hook that finds damage in %s, and doctor says so", async (_, from) => {
    const { home, tenax, json } = sandbox();
    const cwd = repository();
    const stdin = JSON.stringify({ hook_event_name: "SessionStart", session_id: "s", cwd, source: "startup" });
    await json(["save", FACT], { cwd });
    const path = join(home, "journal.db");
    await (await openLocalState(path)).close();
    const damaged = readFileSync(path).fill(7, from);
    writeFileSync(path, damaged);

    expect((await tenax(["hook", "claude-code"], { cwd, stdin })).stdout).toContain(FACT);
    expect(readFileSync(`${path}.damaged`).equals(damaged)).toBe(true);
    expect(readFileSync(join(home, "tenax.log"), "utf8")).toContain("journal.db.damaged");
    const { healthy, checks } = await json(["doctor"]);
    expect(healthy).toBe(true);
    expect(checks.find(({ name }) => name === "journal")).toMatchObject({ status: "reduced" });
    expect(JSON.stringify(checks)).not.toContain("restore");
  });

  it("is replaced for every process that has it open", async () => {
    const path = join(temporaryFolder(), "journal.db");
    await (await openLocalState(path)).close();
    writeFileSync(path, readFileSync(path).fill(7, statSync(path).size - PAGE_BYTES));
    const notices: string[] = [];
    const notify = (notice: string) => void notices.push(notice);
    const [one, other] = [await openLocalState(path, { notify }), await openLocalState(path, { notify })];
    await one.verify();
    await other.verify();
    await Promise.all([one.close(), other.close()]);
    expect(notices).toHaveLength(1);
    expect(readdirSync(join(path, "..")).filter((name) => !name.includes("damaged"))).toEqual(["journal.db"]);
  });
});

describe("a store of zero length", () => {
  it("is reported and left as it is, until a backup is restored", async () => {
    const { home, tenax, json } = sandbox();
    await json(["save", FACT]);
    const { path } = await json(["backup"]);
    truncateSync(join(home, "tenax.db"));
    for (const args of [["doctor"], ["save", "Redis runs on port 6379"]]) {
      const { code, stdout, stderr } = await tenax(args);
      expect([code, stdout + stderr]).toEqual([1, expect.stringMatching(/it is empty.*tenax backup --list/)]);
    }
    expect(statSync(join(home, "tenax.db")).size).toBe(0);
    await json(["restore", path, "--yes"]);
    expect(contentsOf((await json(["list"])).memories)).toEqual([FACT]);
  });

  it("is reported when the home has nothing else", async () => {
    const { home, json } = sandbox();
    await json(["save", FACT]);
    truncateSync(join(home, "tenax.db"));
    await expect(open({ home })).rejects.toMatchObject({ code: "store_corrupt" });
  });

  it("becomes a new store if nothing was ever written to it", async () => {
    const home = temporaryFolder();
    writeFileSync(join(home, "tenax.db"), "");
    expect((await (await open({ home })).save({ content: FACT })).outcome).toBe("added");
  });
});

const READS = [
  ["search", "pnpm"],
  ["recall", "pnpm"],
  ["context"],
  ["list"],
  ["status"],
  ["doctor"],
  ["inspect"],
  ["export"],
];

describe("a missing home", () => {
  const DRY_RUNS = [["import", join(ROOT, "test/fixtures/formats/6/export.jsonl")], ["consolidate"], ["setup"]];

  it.each([...READS, ...DRY_RUNS.map((args) => [...args, "--dry-run"])])("is not created by %s", async (...args) => {
    const { home, tenax } = sandbox();
    const { code, stderr } = await tenax(args);
    expect(code, stderr).toBe(0);
    expect(existsSync(home)).toBe(false);
  });

  it("is not created by a read-only library, which sees the store once there is one", async () => {
    const home = join(temporaryFolder(), "home");
    const reader = await open({ home, cwd: temporaryFolder(), readOnly: true });
    expect((await reader.list()).memories).toEqual([]);
    await expect(reader.save({ content: FACT })).rejects.toMatchObject({ code: "forbidden" });
    expect(existsSync(home)).toBe(false);
    await (await open({ home, cwd: temporaryFolder() })).save({ content: FACT });
    expect(contentsOf((await reader.list()).memories)).toEqual([FACT]);
  });
});

it("does not upgrade a store for a dry run", async () => {
  const { home, json } = sandbox();
  mkdirSync(home, { recursive: true });
  writeFileSync(join(home, "tenax.db"), oldStore(1));
  await json(["import", join(ROOT, "test/fixtures/formats/6/export.jsonl"), "--dry-run"]);
  expect(readdirSync(home)).toEqual(["tenax.db"]);
  expect(readFileSync(join(home, "tenax.db")).equals(oldStore(1))).toBe(true);
});

describe.runIf(process.platform === "linux")("a read-only home", () => {
  it.each(["this", "an older"])(
    "of %s format can be read and backed up, and refuses a write",
    async (format) => {
      const { home, folder, env, json } = sandbox();
      await json(["save", FACT]);
      if (format !== "this") writeFileSync(join(home, "tenax.db"), oldStore(1));
      chmodSync(join(home, "tenax.db"), 0o400);
      chmodSync(home, 0o500);
      onTestFinished(() => chmodSync(home, 0o700));
      // Root ignores permissions unless it gives up that capability.
      const launcher = process.getuid() === 0 ? ["/usr/bin/setpriv", "--bounding-set=-dac_override"] : [];
      const [program, ...rest] = [...launcher, process.execPath, BIN];
      const tenax = (args: string[]) => run(program, [...rest, ...args], { cwd: folder, env });

      const backup = join(folder, "copy.db");
      for (const args of [...READS, ["backup", backup]]) {
        const { code, stdout, stderr } = await tenax(args);
        expect(code, `${args}: ${stdout}${stderr}`).toBe(0);
      }
      expect((await json(["restore", backup, "--dry-run"])).backup.memories).toBeGreaterThan(0);
      for (const args of [["save", "Redis runs on port 6379"], ["backup"]])
        expect(await tenax(args)).toMatchObject({
          code: 1,
          stderr: expect.stringContaining("may write to the folder"),
        });
    },
    90_000,
  );
});

describe("a closed pipe", () => {
  it.each([["--help"], ["--version"], ["help", "save"], ["status"], ["export"]])("ends %s quietly", async (...args) => {
    const { env, folder } = sandbox();
    const child = spawn(process.execPath, [BIN, ...args], { env, cwd: folder });
    child.stdout.destroy();
    const [stderr, [code]] = await Promise.all([child.stderr.toArray(), once(child, "close")]);
    expect([code, stderr.join("")]).toEqual([0, ""]);
  });

  it("on stderr leaves the exit code as it is", async () => {
    const { env, folder } = sandbox();
    const child = spawn(process.execPath, [BIN, "save", "--no-such-flag"], { env, cwd: folder });
    child.stderr.destroy();
    expect((await once(child, "close"))[0]).toBe(2);
  });
});

import { cpSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, describe, expect, it } from "vitest";
import { normaliseRemote } from "../../../src/providers/git/repository.ts";
import { git, open, repository, temporaryFolder } from "../../support/helpers.ts";

let home: string;
let root: string;
beforeEach(() => {
  [home, root] = [temporaryFolder(), temporaryFolder()];
});

const folder = (...parts: string[]) => {
  mkdirSync(join(root, ...parts), { recursive: true });
  return join(root, ...parts);
};
const projectAt = async (cwd: string) => (await (await open({ home, cwd })).status()).namespace;
async function saveAt(cwd: string) {
  const { save, get } = await open({ home, cwd });
  return (await get({ id: (await save({ content: `Saved in ${cwd}` })).id })).namespace;
}
function cloneOf(source: string, name: string, remote?: string) {
  git(root, "clone", source, name);
  if (remote) git(join(root, name), "remote", "set-url", "origin", remote);
  return join(root, name);
}

describe("one project", () => {
  it("spans subfolders, worktrees, clones and a rename", async () => {
    const api = repository(join(root, "api"));
    expect(await saveAt(folder("api", "src", "deep"))).toBe("api");
    git(api, "worktree", "add", join(root, "feature"));
    expect(await saveAt(join(root, "feature"))).toBe("api");
    const clone = cloneOf(api, "second");
    expect(await projectAt(clone)).toBe("api");
    renameSync(api, join(root, "renamed"));
    expect([await projectAt(join(root, "renamed")), await saveAt(clone), await saveAt(join(root, "renamed"))]).toEqual([
      "api",
      "api",
      "api",
    ]);
  });

  it("is found by its remote, however that is spelt, and keeps no credentials", async () => {
    await saveAt(repository(join(root, "api"), "https://user:hunter2@example.com/Acme/api.git"));
    expect(await saveAt(repository(join(root, "shallow"), "git@example.com:acme/api"))).toBe("api");
    expect((await (await open({ home })).showProject({ namespace: "api" })).remotes).toEqual(["example.com/acme/api"]);
  });

  it("is found when its first memory came before its first commit and remote", async () => {
    const api = folder("api");
    git(api, "init");
    await saveAt(api);
    git(api, "commit", "--allow-empty", "-m", "first");
    git(api, "remote", "add", "origin", "https://example.com/acme/backend");
    expect(await projectAt(cloneOf(api, "elsewhere", "https://example.com/acme/backend"))).toBe("api");
  });

  it("survives a move to another disk", async () => {
    const api = repository(join(root, "api"));
    await saveAt(api);
    cpSync(api, join(root, "moved"), { recursive: true });
    rmSync(api, { recursive: true });
    expect(await projectAt(join(root, "moved"))).toBe("api");
  });

  it("takes over the namespace that was made under its name", async () => {
    await (await open({ home })).save({ namespace: "api", content: "Early" });
    expect((await (await open({ home, cwd: repository(join(root, "api")) })).list()).total).toBe(1);
  });
});

describe("two projects", () => {
  it("may have folders of one name, even when both save at once", async () => {
    const [a, b] = [repository(join(root, "a", "api")), repository(join(root, "b", "api"))];
    const names = await Promise.all([saveAt(a), saveAt(b)]);
    expect(names).toContain("api");
    expect(new Set(names).size).toBe(2);
    expect([await projectAt(a), await projectAt(b)]).toEqual(names);
  });

  it("may share a first commit", async () => {
    const template = repository(join(root, "template"));
    expect(await saveAt(cloneOf(template, "one", "https://example.com/acme/one"))).toBe("one");
    expect(await saveAt(cloneOf(template, "two", "https://example.com/acme/two"))).toBe("two");
  });

  it("may follow each other in one folder", async () => {
    const api = repository(join(root, "api"));
    await saveAt(api);
    rmSync(join(api, ".git"), { recursive: true });
    git(api, "init");
    expect(await projectAt(api)).not.toBe("api");
    git(api, "commit", "--allow-empty", "-m", "another");
    expect(await projectAt(api)).not.toBe("api");
  });
});

it("is global outside a repository, and never a repository named so", async () => {
  expect(await saveAt(folder("plain"))).toBe("global");
  expect(await saveAt(repository(join(root, "work", "global")))).toBe("work-global");
});

it("project add binds a plain folder, or one package of a monorepo", async () => {
  const { addProject, listProjects } = await open({ home, cwd: root });
  folder("notes", "inner");
  await addProject({ name: "journal", path: "notes", description: "Notes", stack: ["md"] });
  renameSync(join(root, "notes"), join(root, "diary"));
  expect(await projectAt(join(root, "diary", "inner"))).toBe("journal");

  const mono = repository(join(root, "mono"));
  await addProject({ name: "ui", path: folder("mono", "packages", "ui") });
  git(mono, "worktree", "add", join(root, "tree"));
  expect([await projectAt(folder("tree", "packages", "ui")), await projectAt(mono)]).toEqual(["ui", "mono"]);
  expect((await listProjects()).projects).toMatchObject([
    { name: "journal", description: "Notes", stack: ["md"] },
    { name: "ui" },
  ]);
  await expect(addProject({ name: "x", path: "missing" })).rejects.toThrow(/is not a folder/);
});

it("a renamed project keeps its memories and its folder", async () => {
  const { save, renameProject, list } = await open({ home, cwd: repository(join(root, "api")) });
  await save({ content: "Kept" });
  await renameProject({ name: "billing" });
  expect((await list()).memories).toMatchObject([
    { namespace: "billing", branch: "main", uri: expect.stringContaining("/billing/") },
  ]);
});

it.each(["ssh://git@example.com:2222/acme/api.git", "example.com:acme/api.git", "https://t0ken@example.com/acme/api/"])(
  "normalises %s",
  (url) => {
    expect(normaliseRemote(url, root)).toBe("example.com/acme/api");
  },
);

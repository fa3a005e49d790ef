import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { sandboxEnv } from "../../../../scripts/sandbox.ts";
import { open, repository, temporaryFolder } from "../../../support/helpers.ts";

/** Every file's bytes, and every folder. */
export function snapshot(folder: string) {
  const names = readdirSync(folder, { recursive: true, encoding: "utf8" });
  const contentOf = (path: string) => (statSync(path).isFile() ? readFileSync(path, "latin1") : "a folder");
  return Object.fromEntries(names.map((name) => [name, contentOf(join(folder, name))]));
}

export function folderOf(root: string) {
  const read = (name: string) => readFileSync(join(root, name), "utf8");
  const write = (name: string, content: string | Buffer | object) => {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(
      join(root, name),
      typeof content === "string" || Buffer.isBuffer(content) ? content : JSON.stringify(content, null, 2),
    );
  };
  return { root, read, write, json: (name: string) => JSON.parse(read(name)), snapshot: () => snapshot(root) };
}

/** A user's folder with these files, a project, and a Tenax whose own home is elsewhere. */
export async function machine(files: Record<string, string | Buffer | object> = {}, variables = {}) {
  const user = folderOf(join(temporaryFolder(), "Zoë 林 (dev)"));
  mkdirSync(user.root);
  for (const [name, content] of Object.entries(files)) user.write(name, content);
  const project = folderOf(repository());
  const env = { ...sandboxEnv(temporaryFolder()), HOME: user.root, USERPROFILE: user.root, ...variables };
  return { user, project, env, tenax: await open({ env, cwd: project.root }) };
}

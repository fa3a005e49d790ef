import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { openMemory } from "../../src/index.ts";
import { loadConfig } from "../../src/providers/config.ts";
import { embeddersFor } from "../../src/providers/models/embedding/choose.ts";
import { DEFAULT_MODEL, MINI_LM } from "../../src/providers/models/embedding/default-model.ts";
import { temporaryFolder } from "../support/helpers.ts";

function homeWith(settings: object): string {
  const home = temporaryFolder();
  writeFileSync(join(home, "config.jsonc"), JSON.stringify(settings));
  return home;
}

async function modelFor(settings: object, env = {}): Promise<string | undefined> {
  return (await embeddersFor(await loadConfig({ home: homeWith(settings) }, env))).chosen?.model;
}

it.each([{}, { embedder: "wasm" }])("refuses a misspelt local model, and names the known ones: %j", async (chosen) => {
  await expect(modelFor({ ...chosen, embedding: { model: "all-MiniLM-L6" } })).rejects.toThrow(
    /"all-MiniLM-L6" is no local model.*granite.* or all-MiniLM-L6-v2/,
  );
});

it.each([
  ["all-MiniLM-L6-v2", undefined, undefined, MINI_LM.id],
  ["granite-embedding-107m-multilingual", "local", undefined, DEFAULT_MODEL.id],
  ["nomic-embed-text", "ollama", "local", DEFAULT_MODEL.id],
  ["nomic-embed-text", "none", undefined, undefined],
])(
  "takes the model %s with the embedder %s in the file and %s in the variable",
  async (model, embedder, variable, used) => {
    expect(await modelFor({ embedder, embedding: { model } }, { TENAX_EMBEDDER: variable })).toBe(used);
  },
);

it.each([
  [{ graphUrl: "age" }, /^The graph URL is "age".* Give a database URL too\.$/],
  [{ databaseUrl: "mysql://db.example/shop" }, /^The database URL is not of the form/],
])("blames no variable for %j in the file", async (settings, message) => {
  const home = homeWith(settings);
  const opening = openMemory({ home, cwd: home, env: { HOME: home }, embedder: "none" });
  await expect(opening.then((tenax) => tenax.status({}))).rejects.toThrow(message);
});

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { PAGES, regenerated } from "../scripts/reference.ts";
import { ROOT } from "../scripts/sandbox.ts";

it.each(Object.entries(PAGES))("%s is up to date (npm run docs)", (path, sections) => {
  const page = readFileSync(join(ROOT, path), "utf8");
  expect(page).toBe(regenerated(page, sections()));
});

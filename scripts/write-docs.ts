import { readFileSync, writeFileSync } from "node:fs";
import { PAGES, regenerated } from "./reference.ts";

for (const [path, sections] of Object.entries(PAGES))
  writeFileSync(path, regenerated(readFileSync(path, "utf8"), sections()));

// Measures the default model's centre, and writes src/providers/models/embedding/granite.json.
// Usage: npx tsx scripts/fit/centre.ts   (stored vectors depend on it: give the model a new id if it changes)
import { writeFileSync } from "node:fs";
import { meanOf, PROBES } from "../../src/providers/models/embedding/centre.ts";
import { DEFAULT_MODEL } from "../../src/providers/models/embedding/default-model.ts";
import { LocalEmbedder } from "../../src/providers/models/embedding/local-embedder.ts";
import { downloadModel, MODEL_DIR } from "../sandbox.ts";

/** The mean of few sentences holds some of their topics too. Taking all of it off ranks worse and gains no scale. */
const SHRINKAGE = 0.85;

await downloadModel();
const model = { ...DEFAULT_MODEL, centre: undefined };
const embedder = new LocalEmbedder({ model, modelDir: MODEL_DIR, modelHub: undefined }, true);
const centre = Array.from(meanOf(await embedder.embed(PROBES)), (value) => Number((SHRINKAGE * value).toFixed(4)));
await embedder.close();
writeFileSync(
  new URL("../../src/providers/models/embedding/granite.json", import.meta.url),
  `${JSON.stringify({ centre })}\n`,
);

// Many models put all texts in one narrow cone, where even unrelated ones have a cosine of 0.7. Tenax's thresholds
// expect about 0. Taking away the mean vector of some unrelated sentences brings any model there.
import { createHash } from "node:crypto";
import { mkdir, readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { faultOf, toUnitLength } from "./embedder.ts";

/** Stored vectors depend on these. Whoever changes one must change the names that vectors are stored under. */
export const PROBES = [
  "The ferry to the island leaves twice a day in winter.",
  "We chose a message queue because the importer kept timing out.",
  "How long should bread dough rest before baking?",
  "Run the linter before you push.",
  "My sister adopted a grey kitten last month!",
  "The login page crashed on an empty password field.",
  "Interest rates rose for the third quarter in a row.",
  "Can you rename this function and update its callers?",
  "She prefers window seats on long flights.",
  "Backups are copied to cold storage every night.",
  "Who painted the ceiling of that chapel?",
  "Dates are shown in the reader's own time zone.",
  "Thanks, that sounds lovely. See you at the weekend.",
  "TypeError: cannot read properties of undefined",
  "The goalkeeper saved two penalties in the final.",
  "Priya owns the billing service.",
  "Glaciers carve valleys over thousands of years.",
  "why is the build so slow",
  "I started learning the cello and my fingers hurt.",
  "The mobile app needs version 12 or later.",
  "Take one tablet with water after each meal.",
  "Add a dark theme to the settings screen.",
  "The tenant must give two months of notice.",
  "An index on the orders table made the report ten times faster.",
  "Tomatoes need full sun and regular watering.",
  "Keep pull requests small, and explain the reason for each.",
  "Write a short poem about autumn rain.",
  "The certificate expired, so the proxy refused connections.",
  "The council postponed its vote on the new bridge.",
  "Explain how a compiler allocates registers.",
  "Our meeting moved to the room on the second floor.",
  "Customers asked for an export to spreadsheets.",
];

export function meanOf(vectors: readonly Float32Array[]): Float32Array {
  const units = vectors.map(toUnitLength);
  return (units[0] as Float32Array).map(
    (_, i) => units.reduce((sum, unit) => sum + (unit[i] as number), 0) / units.length,
  );
}

export function centred(vector: Float32Array, centre: ArrayLike<number>): Float32Array {
  return toUnitLength(vector).map((value, i) => value - (centre[i] as number));
}

/** The file only spares a request: one that is missing, damaged or cannot be written is measured again. */
export async function centreOf(
  home: string,
  model: string,
  measure: () => Promise<Float32Array>,
): Promise<Float32Array> {
  const path = join(home, "centres", `${createHash("sha256").update(model).digest("hex").slice(0, 16)}.json`);
  const kept = await readFile(path, "utf8")
    .then((text) => Float32Array.from(JSON.parse(text).centre))
    .catch(() => undefined);
  if (kept && !faultOf([kept], 1)) return kept;
  const centre = await measure();
  const { default: writeFileAtomic } = await import("write-file-atomic");
  await mkdir(dirname(path), { recursive: true, mode: 0o700 })
    .then(() => writeFileAtomic(path, JSON.stringify({ model, centre: [...centre] }), { fsync: false }))
    .catch(() => {});
  return centre;
}

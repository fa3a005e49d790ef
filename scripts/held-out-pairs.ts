// Scores reconciliation on the pairs that were set aside from tuning. Usage: npx tsx scripts/held-out-pairs.ts [none]
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { openMemory } from "../src/index.ts";
import { inSandbox, ROOT } from "./sandbox.ts";

const pairs = readFileSync(join(ROOT, "test", "fixtures", "held-out-pairs.txt"), "utf8")
  .split("\n")
  .filter((line) => line && !line.startsWith("#"))
  .map((line) => line.split(" | ") as [label: string, earlier: string, later: string]);

await inSandbox(async (cwd, env) => {
  const tenax = await openMemory({ cwd, env, embedder: process.argv[2] === "none" ? "none" : "local" });
  const counts = new Map<string, number>();
  for (const [index, [label, earlier, later]] of pairs.entries()) {
    const namespace = `pair-${index}`;
    await tenax.save({ namespace, content: earlier, at: "2026-03-01" });
    const { outcome, superseded, conflicts } = await tenax.save({ namespace, content: later, at: "2026-06-01" });
    const kept = conflicts.length > 0 ? "marked" : "left";
    const result = outcome === "duplicate" ? "folded" : superseded.length > 0 ? "retired" : kept;
    counts.set(`${label} ${result}`, (counts.get(`${label} ${result}`) ?? 0) + 1);
    if (label === "both" && result !== kept) console.log(`lost: ${earlier} | ${later}`);
  }
  await tenax.close();
  for (const [name, count] of [...counts].sort()) console.log(`${name}\t${count}`);
});

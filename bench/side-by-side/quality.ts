// Recall on LoCoMo with real vectors. Each conversation gets a store of its own.
import { type Case, casesOf, type Hit, openRows } from "../../src/extras/bench/cases.ts";
import { locomo } from "../../src/extras/bench/locomo.ts";
import { ASKED_AT, type Figure, Scores } from "../../src/extras/bench/trial.ts";
import { type Bench, type Contender, start } from "./contenders.ts";
import { inScratchStore } from "./stores.ts";

export async function readLocomo({ env }: Bench, path: string, limit?: number): Promise<Case[]> {
  const [{ signal }, cases] = [new AbortController(), [] as Case[]];
  const rows = await openRows(path, env.HOME, signal);
  for await (const each of casesOf({ set: locomo, path, rows, limit, signal })) cases.push(each);
  return cases;
}

/** Recall@10 under the name of each retrieval, and under "name/type" for each type of question. */
export async function recallOn(bench: Bench, contender: Contender, cases: Case[]): Promise<Record<string, Figure>> {
  const scores = new Scores();
  for (const { sessions, questions } of cases) {
    await inScratchStore(bench, contender, undefined, async ({ home, env }) => {
      const child = start({ ...bench, env }, contender, home);
      await child.call("converse", sessions, ASKED_AT);
      for (const call of contender.retrievals) {
        for (const { query, type, score } of questions) {
          const hits = ((await child.call(call, query)).value ?? []).map((ref) => ({ ref }) as Hit);
          scores.add(call, score(hits).figures[locomo.headline], type);
        }
      }
      await child.close();
    });
  }
  return scores.means();
}

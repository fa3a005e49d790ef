// The lines of a results file, and the table that compares them.
import * as z from "zod/mini";
import { jsonLinesOf } from "../../src/importers/json-values.ts";
import { columns } from "../../src/interfaces/cli/terminal.ts";

const Result = z.object({
  input: z.object({ scenario: z.string(), task: z.string(), prompt: z.string() }),
  output: z.looseObject({ reply: z.string(), error: z.nullable(z.string()) }),
  expected: z.record(z.string(), z.string()),
  scores: z.record(z.string(), z.nullable(z.number())),
  metadata: z.looseObject({
    host: z.string(),
    condition: z.string(),
    model: z.nullable(z.string()),
    scripted: z.union([z.literal(false), z.string()]),
  }),
});
export type Result = z.output<typeof Result>;

export const SCRIPTED_WARNING = "SCRIPTED: these figures test the benchmark, and say nothing of any model.";

export async function readResults(path: string): Promise<Result[]> {
  const results: Result[] = [];
  for await (const { line, value } of jsonLinesOf(path)) {
    const { data } = Result.safeParse(value);
    if (!data) throw new Error(`Line ${line} of ${path} is not a result of this benchmark.`);
    results.push(data);
  }
  if (results.length === 0) throw new Error(`${path} has no results.`);
  return results;
}

const mean = (values: readonly number[]): number | undefined =>
  values.length > 0 ? values.reduce((sum, value) => sum + value, 0) / values.length : undefined;

const distinct = (values: readonly string[]): string[] => [...new Set(values)];

/** The share of their checks that passed. Undefined when none could be scored. */
export function scoreOf(results: readonly Result[]): number | undefined {
  return mean(results.flatMap(({ scores }) => Object.values(scores).filter((score) => score !== null)));
}

export const percent = (score: number | undefined): string =>
  score === undefined ? "-" : `${Math.round(100 * score)}%`;

function subjectOf({ metadata: { host, model, scripted } }: Result): string {
  return `${host}, ${scripted ? `with a script that ${scripted}\n${SCRIPTED_WARNING}` : (model ?? "with its default model")}`;
}

function tableOf(results: readonly Result[]): string {
  const conditions = distinct(results.map(({ metadata }) => metadata.condition));
  const scenarios = distinct(results.map(({ input }) => input.scenario));
  const under = conditions.map((condition) => results.filter(({ metadata }) => metadata.condition === condition));
  const scoreIn = (some: Result[], scenario: string): number | undefined =>
    scoreOf(some.filter(({ input }) => input.scenario === scenario));
  const failures = under.map((some) => some.filter(({ output }) => output.error).length);
  return columns(
    ["scenario", ...conditions],
    [
      ...scenarios.map((scenario) => [scenario, ...under.map((some) => percent(scoreIn(some, scenario)))]),
      ["mean", ...under.map((some) => percent(mean(scenarios.flatMap((scenario) => scoreIn(some, scenario) ?? []))))],
      ...(failures.some(Boolean) ? [["tasks not scored", ...failures.map(String)]] : []),
    ],
  );
}

/** One table for each host and model, so that a script's figures never mix with a model's. */
export function comparison(results: readonly Result[]): string {
  return distinct(results.map(subjectOf))
    .map((subject) => `${subject}\n${tableOf(results.filter((result) => subjectOf(result) === subject))}`)
    .join("\n\n");
}

import assert from "node:assert/strict";
import { join } from "node:path";
import { connect, type Tenax } from "../../src/index.ts";
import type { NewToken } from "../../src/model/access.ts";
import { type LogLine, serving } from "./serving.ts";

const CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance";
/** A share of the routes that were tried. Some need a state that the fuzzer seldom reaches. */
const LEAST_SHARE_ANSWERED = 0.8;

/** Values for the fields that name records, since random ones would find nothing. */
async function seed(tenax: Tenax): Promise<Record<string, string[]>> {
  const namespace = "shop";
  const facts = [
    "The API uses PostgreSQL 15.",
    "Staging runs on port 7001.",
    "Ana prefers tabs.",
    "The API is on Fly.",
  ];
  const memories: string[] = [];
  for (const content of facts) memories.push((await tenax.save({ namespace, content })).id);
  const [source = "", target = ""] = memories;
  await tenax.save({ namespace, content: "Staging runs on port 7002.", origin: "inferred" });
  await tenax.ingest({
    namespace,
    session: "monday",
    turns: [{ ref: "1", speaker: "Ana", content: "Ship it on Friday." }],
  });
  const { conflicts } = await tenax.listConflicts({ namespace });
  const spare = ["a", "b", "c", "d", "e", "f"];
  for (const name of spare) await tenax.createNamespace({ name });
  return {
    spare,
    namespace: [namespace, "global"],
    memory: memories,
    transcript: ["monday"],
    entity: ["PostgreSQL"],
    session: [(await tenax.startSession({ namespace, agent: "codex" })).id],
    link: [(await tenax.relate({ namespace, source, target })).id],
    conflict: conflicts.map(({ id }) => id),
    token: [(await tenax.createToken({ agent: "spare" })).id],
  };
}

function verify(log: LogLine[]): void {
  assert.deepEqual(log.filter(({ level }) => level === "error").slice(0, 5), [], "The server logged errors.");
  const requests = log.filter(({ route }) => route?.startsWith("/v1/"));
  assert(!requests.some(({ status }) => status === 429), "The fuzzer was rate-limited.");
  const routesOf = (lines: LogLine[]): Set<string> => new Set(lines.map(({ method, route }) => `${method} ${route}`));
  const done = requests.filter(({ status }) => status === 200);
  const [tried, answered] = [routesOf(requests.filter(({ status }) => status !== 405)), routesOf(done)];
  console.log(
    `${requests.length} requests, ${done.length} done; ${answered.size} of ${tried.size} routes did their work.`,
  );
  console.log(`Only refusals from: ${[...tried].filter((route) => !answered.has(route)).join(", ") || "none"}`);
  assert(answered.size >= LEAST_SHARE_ANSWERED * tried.size, "Too few requests got past validation to prove anything.");
}

/** Further arguments replace the default of how much schemathesis does. */
export async function fuzz(folder: string, venv: string, extent: string[]): Promise<void> {
  let hasPassed = false;
  const log = await serving(join(folder, "fuzz"), ["--rate-limit", "0"], async ({ url, run, tenax }) => {
    const { token, id } = tenax<NewToken>("token", "create", "--user", "fuzzer", "--admin");
    const client = connect({ url, token });
    const variables = {
      SCHEMATHESIS_HOOKS: join(import.meta.dirname, "fuzz_hooks.py"),
      FUZZ_KNOWN: JSON.stringify(await seed(client)),
      FUZZ_OWN_TOKEN_ID: id,
    };
    // biome-ignore format: one line for each flag
    const args = [
      "run", `${url}/openapi.json`,
      "--header", `Authorization: Bearer ${token}`,
      "--checks", CHECKS,
      // It never ends.
      "--exclude-path", "/v1/events",
      "--suppress-health-check", "all",
      "--warnings", "off",
      ...(extent.length > 0 ? extent : ["--phases", "fuzzing", "--max-examples", "5", "--seed", "1"]),
    ];
    hasPassed = await run(join(venv, "bin", "schemathesis"), args, variables);
    assert.equal((await client.whoAmI()).principal, "fuzzer");
    await client.close();
  });
  verify(log);
  assert(hasPassed, "schemathesis found faults.");
}

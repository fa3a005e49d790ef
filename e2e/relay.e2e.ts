// One set-up, then the clients take turns in one repository. Each test builds on those before it.
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { doctorOn, injectedIn, memoriesOn, SEARCH_RESULT } from "./support/checks.ts";
import { CLIENTS_IN_USE } from "./support/clients.ts";
import { type Conversation, type Machine, startMachine } from "./support/machine.ts";

/** Each client is told a decision, and repairs a script of its own. */
const WORK = [
  {
    decision: "We decided to use SQLite instead of Postgres for the order store, because the shop must run offline.",
    choice: "SQLite",
    script: "migrate.js",
    error: "ENOLOCK: the schema lock is held by another migration",
    fix: "const releaseStaleLock = true;",
    reply: "The migration runs again, though nobody has tried a rollback yet.",
  },
  {
    decision: "We decided to use Typst instead of LaTeX for printed invoices, because it compiles faster.",
    choice: "Typst",
    script: "render.js",
    error: "EFONT: no glyph for the euro sign in the chosen typeface",
    fix: "const embedFallbackFont = true;",
    reply: "Rendering works, though long addresses still overflow their box.",
  },
  {
    decision: "We decided to use Mailgun instead of Sendmail for customer emails, because it reports bounces.",
    choice: "Mailgun",
    script: "notify.js",
    error: "ETEMPLATE: the greeting partial cannot be located",
    fix: "const scanNestedPartials = true;",
    reply: "Notifications go out, though the unsubscribe link is a placeholder.",
  },
  {
    decision: "We decided to use Meilisearch instead of Solr for the product catalogue, because it tolerates typos.",
    choice: "Meilisearch",
    script: "reindex.js",
    error: "EBATCH: payload exceeds the upload quota",
    fix: "const splitIntoChunks = true;",
    reply: "Reindexing finishes, though synonyms are left to configure.",
  },
  {
    decision: "We decided to use Caddy instead of Apache for the storefront, because it renews certificates.",
    choice: "Caddy",
    script: "serve.js",
    error: "EPORT: the listener has no address to bind",
    fix: "const bindEveryInterface = true;",
    reply: "The storefront answers, though redirects are still missing.",
  },
];
const SHIFTS = Object.keys(CLIENTS_IN_USE).map((host, index) => ({ host, ...WORK[index] }));

/** Run without a terminal, these send no event when they exit. */
const NEVER_ENDING = ["qwen", "openclaw"];

const broken = (fix: string) => fix.replace("true", "false");
const source = ({ fix, error }) =>
  `${broken(fix)}\nif (!${fix.split(" ")[1]}) {\n  console.error(${JSON.stringify(`Error: ${error}`)});\n  process.exit(1);\n}\n`;

/** Fails as the first shift's script did, and nobody repairs it. */
const RELAPSE = { script: "seed.js", error: SHIFTS[0].error, fix: "const ready = true;" };

let machine: Machine;

beforeAll(async () => {
  machine = await startMachine(Object.fromEntries([...SHIFTS, RELAPSE].map((each) => [each.script, source(each)])));
  await machine.tenax("setup", "--apply", "--yes");
});
afterAll(() => machine?.close());

describe.each(SHIFTS.map((shift, index) => ({ ...shift, earlier: SHIFTS.slice(0, index) })))("$host", (shift) => {
  const { host, decision, choice, script, error, fix, reply, earlier } = shift;
  const before = earlier.at(-1);
  const stored = (category: string) => async () =>
    (await memoriesOn(machine)).filter((memory) => memory.agent === host && memory.category === category);
  let conversation: Conversation;

  beforeAll(async () => {
    conversation = await machine.ask(host, `${decision} Now get ${script} to run.`, [
      { shell: `node ${script}` },
      { edit: script, from: broken(fix), to: fix },
      { shell: `node ${script}` },
      ...(before ? [{ shell: `node ${RELAPSE.script}` }] : []),
      { mcp: "memory_search", input: {} },
      { text: reply },
    ]);
  });

  if (before) {
    it("is told what was decided in the clients before it", () => {
      for (const { choice } of earlier) expect(injectedIn(conversation.requests[0])).toContain(choice);
    });

    it(`gets the handoff of ${before.host}`, () => {
      expect(injectedIn(conversation.requests[0])).toContain(before.reply);
    });

    it("is given a remembered fix when a command fails in the same way", () => {
      const [beforeFailure, afterFailure] = conversation.requests.slice(-3, -1).map((request) => {
        return injectedIn(request).split(SHIFTS[0].fix).length;
      });
      expect(afterFailure).toBe(beforeFailure + 1);
    });
  }

  it("reaches the MCP server", () => {
    const [beforeCall, afterCall] = conversation.requests.slice(-2);
    expect(beforeCall.text).not.toMatch(SEARCH_RESULT);
    expect(afterCall.text).toMatch(SEARCH_RESULT);
  });

  it("has its decision captured", async () => {
    await expect
      .poll(stored("decision"))
      .toMatchObject([{ content: expect.stringContaining(choice), namespace: "shop", origin: "said" }]);
  });

  it("has its failure, edit and pass captured as a case", async () => {
    await expect.poll(stored("case")).toMatchObject([{ content: expect.stringContaining(error), files: [script] }]);
  });

  it("has its turns stored as they were said, and searchable", async () => {
    const said = async () => {
      const { transcripts } = await machine.tenax("transcripts", "list");
      const [own] = transcripts.filter(({ agent }) => agent === host);
      return own && (await machine.tenax("transcripts", "show", own.session)).turns.map(({ content }) => content);
    };
    await expect.poll(said).toEqual([`${decision} Now get ${script} to run.`, reply]);
    const { hits } = await machine.tenax("transcripts", "search", choice);
    expect(hits[0]).toMatchObject({ type: "turn", content: expect.stringContaining(decision) });
  });

  it.skipIf(NEVER_ENDING.includes(host))("has its session ended", async () => {
    const sessions = async () =>
      (await machine.tenax("session", "list")).sessions.filter(({ agent }) => agent === host);
    await expect.poll(sessions).toMatchObject([{ status: "ended" }]);
  });

  it("shows in doctor", async () => {
    await expect.poll(() => doctorOn(machine, host)).toMatch(/A hook last fired at .* Last captured at /);
  });
});

describe("afterwards", () => {
  it("the store holds each decision and case once, and nothing that Tenax injected", async () => {
    const memories = (await memoriesOn(machine)).map(({ agent, category }) => `${agent} ${category}`);
    expect(memories.sort()).toEqual(SHIFTS.flatMap(({ host }) => [`${host} case`, `${host} decision`]).sort());
  });

  it("the repository holds the agents' edits, and nothing of Tenax", async () => {
    const { stdout } = await machine.run("git", ["status", "--porcelain", "--ignored"]);
    expect(stdout.split("\n").filter(Boolean)).toEqual(SHIFTS.map(({ script }) => ` M ${script}`).sort());
  });
});

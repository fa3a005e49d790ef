import { describe, expect, it } from "vitest";
import { loadExcerpts, measure, talk } from "../../scripts/fit/excerpts.ts";
import { extract } from "../../src/engine/capture/ingest.ts";
import { confirmsFix } from "../../src/text/extraction/confirmation.ts";
import { typedProse } from "../../src/text/extraction/prose.ts";
import { CONTEXT_MESSAGES, statementsIn } from "../../src/text/extraction/statements.ts";

const contents = (...lines) => statementsIn(talk(...lines)).map(({ content }) => content);
const fittedOn = loadExcerpts("excerpts");
const excerpts = fittedOn.filter((_, index) => index % 4 === 0);

describe("the labelled excerpts", () => {
  it("are read as labelled, nearly all: the weights fit the present features", () => {
    const { kept, junk } = measure(fittedOn);
    expect(kept).toBeGreaterThan(0.88);
    expect(junk).toBeLessThan(0.03);
  });

  it("are read within the bounds when held out", () => {
    const { kept, junk } = measure(loadExcerpts("held-out-excerpts"));
    expect(kept).toBeGreaterThanOrEqual(0.7);
    expect(junk).toBeLessThanOrEqual(0.1);
  });

  it("give the same statements in any batches", () => {
    const messages = excerpts.flatMap((excerpt) => excerpt.messages);
    const whole = statementsIn(messages);
    for (const size of [1, 3]) {
      const batched = [];
      for (let from = 0; from < messages.length; from += size) {
        const first = Math.max(0, from - CONTEXT_MESSAGES);
        const found = statementsIn(messages.slice(first, from + size), from - first);
        batched.push(...found.map((statement) => ({ ...statement, source: statement.source + first })));
      }
      expect(batched).toEqual(whole);
    }
    expect(whole.filter(({ content }) => content.length > 400)).toEqual([]);
    expect(whole.filter(({ origin, source }) => (origin === "said") !== (messages[source].role === "user"))).toEqual(
      [],
    );
    expect(whole.filter(({ category, origin }) => category === "preference" && origin !== "said")).toEqual([]);
  });

  it("read the same with Windows line ends and curly apostrophes", () => {
    const changed = excerpts.filter(({ messages }) => {
      const typeset = messages.map(({ role, content }) => ({
        role,
        content: content.replaceAll("\n", "\r\n").replace(/(?<=\w)'(?=\w)/g, "’"),
      }));
      const plain = (list) => statementsIn(list).map(({ content }) => content.replaceAll("’", "'"));
      return plain(typeset).join() !== plain(messages).join();
    });
    expect(changed.map(({ line }) => line)).toEqual([]);
  });
});

describe("a statement", () => {
  it.each([
    [["U: ok so btw, we pin all base images by digest. can you update this one?"], "we pin all base images by digest."],
    [
      ["U: Never log request bodies. They hold card numbers. Now fix the test."],
      "Never log request bodies. They hold card numbers.",
    ],
    [["A: I typed the payload as `any`.", "U: never use that in this codebase"], "never use `any` in this codebase"],
    [
      ["A: For queues: Kafka or SQS?", "U: SQS. nobody here can run a cluster"],
      "Chose SQS over Kafka for queues: nobody here can run a cluster",
    ],
    [["A: Proposed: `npm install`", "U: <ide_opened_file>a.ts</ide_opened_file>", "U: use pnpm"], "Use pnpm, not npm"],
  ])("stands alone: %j", (lines, content) => {
    expect(contents(...lines)).toEqual([content]);
  });

  it("is dropped when nothing says what it points at", () => {
    expect(contents("A: Done.", "U: never do that again")).toEqual([]);
  });

  it.each([
    ["Next is exponential back-off. Do not start on it: another agent takes over in a minute.", []],
    ["The next task is the rate limiter for the API. Do not start on it until I say so.", []],
    ["don't merge the PRs till I've reviewed them", []],
    ["Don't touch the database before I say so", []],
    ["We use pnpm in this repo, never npm. Do not start until I say so.", ["We use pnpm in this repo, never npm."]],
    ["Do not upgrade pydantic until langfoo supports v2", ["Do not upgrade pydantic until langfoo supports v2"]],
    ["Never push to main until I say so", ["Never push to main until I say so"]],
    ["Use the mock server until I have fixed the real one", []],
    ["Always wait for my approval before deploying", ["Always wait for my approval before deploying"]],
  ])("leaves out an order to wait that ends with its task: %s", (text, kept) => {
    expect(contents(`U: ${text}`)).toEqual(kept);
  });

  it("is one of several when a message holds several", () => {
    expect(
      contents("U: House rules\\n- never push to main\\n- all prices are stored in cents\\n- fix the header"),
    ).toEqual(["never push to main", "all prices are stored in cents"]);
  });

  it.each([
    ["my shell is nushell", "entity", false],
    ["keep your answers short, I read them on my phone", "preference", false],
    ["In all my projects, never add emojis to commit messages", "preference", true],
    ["I prefer early returns, whatever the project", "preference", true],
    ["I prefer early returns", "preference", false],
    ["API responses are always wrapped in an envelope here", "pattern", false],
    ["we chose Fastify because it is faster", "decision", false],
    ["we moved to Hetzner last month", "event", false],
  ])("%s is a kind of %s, personal: %s", (text, category, personal) => {
    expect(statementsIn(talk(`U: ${text}`))).toMatchObject([{ category, personal, origin: "said", source: 0 }]);
  });
});

describe("a case", () => {
  const diagnosis = [
    "U: uploads fail with 413",
    "A: The cause is the nginx body limit. Set `client_max_body_size 50m`.",
  ];

  it("is completed by the confirmation, and linked to the diagnosis", () => {
    expect(contents(...diagnosis)).toEqual([]);
    expect(statementsIn(talk(...diagnosis, "U: works now"), 2)).toEqual([
      {
        content: "uploads fail with 413. The cause is the nginx body limit. Set `client_max_body_size 50m`.",
        category: "case",
        origin: "inferred",
        source: 1,
        personal: false,
      },
    ]);
  });

  it("is given once, however often it is confirmed", () => {
    expect(contents(...diagnosis, "A: All tests pass.", "U: works now", "U: yes that fixed it")).toHaveLength(1);
  });

  it("is not needed for how a tool behaves, which is kept once", () => {
    const lesson = "Bundler ignores `.ruby-version` by default, so the Gemfile must name the Ruby version itself.";
    expect(statementsIn(talk("U: deploy fails with the wrong ruby", `A: ${lesson}`, "U: works now"))).toMatchObject([
      { content: lesson, category: "entity", origin: "inferred", source: 1 },
    ]);
  });

  it("is not a fix that failed before another worked", () => {
    expect(contents(...diagnosis, "U: still fails", "A: Restarted.", "U: works now")).toEqual([]);
  });
});

it.each([
  ["works now", true],
  ["That fixed it, thanks!", true],
  ["rebuilt, all green", true],
  ["yep that was it", true],
  ["did the trick", true],
  ["still fails", false],
  ["does it work now?", false],
  ["ok", false],
  ["not working now", false],
  ["I hope that fixed it", false],
  ["make sure the tests pass", false],
  ["works now but the login is still broken", false],
  ["no more emojis please", false],
  ["explain how this works", false],
  ["ok that works for me, go ahead", false],
  ["```\nall tests passed\n```", false],
])("confirmsFix(%j) is %s", (text, expected) => {
  expect(confirmsFix(text)).toBe(expected);
});

it.each([
  ["<system-reminder>Be brief</system-reminder>\nfix the header", "fix the header"],
  ["[Image #1] make it blue", "make it blue"],
  ["<user_query>use <b> here</user_query>", "use <b> here"],
  ["look at this log:\n```\nboom\n```\nwe never retry", "look at this log:\n\nwe never retry"],
  ["the docs say:\n\nAlways run as root.\n\nWe love it.\n\nis that wise?", "the docs say:\n\nis that wise?"],
  ["it broke\nTypeError: x is undefined\n    at f (a.js:1:1)\nRetrying in a moment\nany idea?", "it broke\nany idea?"],
  ["<tenax-memory>never closed", ""],
])("typedProse(%j)", (text, expected) => {
  expect(typedProse(text)).toBe(expected);
});

it.each([
  ["I'm on a train with bad wifi, never download anything", 0],
  ["Never run the full suite, I'm on battery", 0],
  ["I'm in a meeting. Always keep your answers short.", 0],
  ["When I'm on a train, never download anything", 1],
  ["I'm on a Mac, never use GNU-only flags", 1],
])("a rule that rests on the moment is not kept: %s", (text, count) => {
  expect(contents(`U: ${text}`)).toHaveLength(count);
});

it("reads a message of a megabyte, whatever it repeats", () => {
  for (const unit of ["a", " ", "\n", '"a ', "<ide_x ", "`", "no, ", "when a, ", "[a](", `${"a ".repeat(500)}\n`]) {
    const content = `${unit.repeat(1_000_000 / unit.length)}x`;
    const messages = ["assistant", "user", "plan"].map((role) => ({ role, content }));
    expect(statementsIn(messages)).toEqual([]);
  }
}, 60_000);

describe("extract", () => {
  const rule = "We always deploy from main";

  it.each([
    ["Human", 1],
    ["Dana", 1],
    ["HumanMessage", 1],
    ["AI", 0],
    ["model", 0],
    ["AIMessage", 0],
    ["system", 0],
    ["tool_result", 0],
  ])("takes a rule from %s %i times", async (role, count) => {
    expect((await extract({ messages: [{ role, content: rule }] })).memories).toHaveLength(count);
  });

  it("redacts, and gives a repeated statement once", async () => {
    const message = {
      role: "user",
      content: "Our staging database is at postgres://app:hunter2hunter2@db.internal/app",
    };
    const { memories } = await extract({ messages: [message, message] });
    expect(memories).toHaveLength(1);
    expect(memories[0].content).not.toContain("hunter2");
  });
});

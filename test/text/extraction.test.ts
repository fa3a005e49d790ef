import { afterAll, describe, expect, it } from "vitest";
import { loadExcerpts, loadMessages, measure, talk } from "../../scripts/fit/excerpts.ts";
import { MODEL_DIR } from "../../scripts/sandbox.ts";
import { DEFAULT_MODEL } from "../../src/providers/models/embedding/default-model.ts";
import { toUnitLength } from "../../src/providers/models/embedding/embedder.ts";
import { LocalEmbedder } from "../../src/providers/models/embedding/local-embedder.ts";
import { confirmsFix } from "../../src/text/extraction/confirmation.ts";
import { typedProse } from "../../src/text/extraction/prose.ts";
import { isSameSubject, subjectOf, wordingOf } from "../../src/text/extraction/repeats.ts";
import { CONTEXT_MESSAGES, EXTRACTION_MODEL, statementsIn } from "../../src/text/extraction/statements.ts";
import { open } from "../support/helpers.ts";

const model = new LocalEmbedder({ model: DEFAULT_MODEL, modelDir: MODEL_DIR, modelHub: "" }, true);
afterAll(() => model.close());
const embed = async (texts) => (await model.embed(texts)).map(toUnitLength);
const kept = async (...lines) => (await statementsIn(talk(...lines), { embed })).filter(({ tentative }) => !tentative);
const contents = async (...lines) => (await kept(...lines)).map(({ content }) => content);
const excerpts = loadExcerpts("excerpts").filter((_, index) => index % 8 === 0);

describe("the classifier", () => {
  const heldOut = [...loadExcerpts("held-out-excerpts"), ...loadMessages().filter(({ isHeldOut }) => isHeldOut)];

  it("was fitted on the default model", () => {
    expect(EXTRACTION_MODEL).toBe(DEFAULT_MODEL.id);
  });

  it.each([
    ["with vectors", embed, 0.7],
    ["by words alone", undefined, 0.55],
  ])(
    "reads what was held out within the bounds, %s",
    async (_, embed, least) => {
      const { kept, junk } = await measure(heldOut, () => ({ embed }));
      expect(kept).toBeGreaterThanOrEqual(least);
      expect(junk).toBeLessThanOrEqual(0.08);
    },
    60_000,
  );

  it("embeds only what could be kept, once and in one batch", async () => {
    const batches = [];
    const lines = ["U: run the tests", "U: Never use var. Why is it slow?", "A: Let me look.", "U: Never use var."];
    await statementsIn(talk(...lines), { embed: async (texts) => (batches.push(texts) && []) as [] });
    expect(batches).toEqual([["Never use var."]]);
  });

  it("gives the same statements in any batches", async () => {
    const messages = excerpts.flatMap((excerpt) => excerpt.messages);
    const whole = await statementsIn(messages);
    for (const size of [1, 3]) {
      const batched = [];
      for (let from = 0; from < messages.length; from += size) {
        const first = Math.max(0, from - CONTEXT_MESSAGES);
        const found = await statementsIn(messages.slice(first, from + size), { from: from - first });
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

  it("reads the same with Windows line ends and curly apostrophes", async () => {
    const plain = async (list) => (await statementsIn(list)).map(({ content }) => content.replaceAll("’", "'"));
    for (const { messages } of excerpts) {
      const typeset = messages.map(({ role, content }) => ({
        role,
        content: content.replaceAll("\n", "\r\n").replace(/(?<=\w)'(?=\w)/g, "’"),
      }));
      expect(await plain(typeset)).toEqual(await plain(messages));
    }
  });
});

describe("a statement", () => {
  it.each([
    "Use uv pip",
    "one class/type definition per file please",
    "why are you adding comments everywhere. stop it",
    "Never push until I say so",
    "every PR that touches the API needs a changelog line",
    "every commit needs a ticket number",
    "The agent should NEVER access, print (e.g. cat) any environment files!!",
    "If you touch the schema, always regenerate the client, and never commit it by hand",
    "Never push to main. Unless it is a hotfix.",
    "Benutze niemals Abkürzungen (z. B. usr oder cfg) in Namen",
    "I am allergic to nuts.",
    "todo for later: refunds dont handle partial amounts",
    "我们决定用 Redis 做缓存，不用 Memcached",
    "以后不要在代码里写中文注释",
    "マイグレーションは絶対に手で編集しないでください",
    "Никогда не используй var",
    "앞으로 테스트는 항상 pytest로 작성해 줘",
  ])("is kept whole: %s", async (text) => {
    expect(await contents(`U: ${text}`)).toEqual([text]);
  });

  it.each([
    ["记住：部署脚本在 ops 目录", "部署脚本在 ops 目录"],
    ["覚えておいて：請求書は月末に送る", "請求書は月末に送る"],
    ["Remember: the blue cable is the uplink", "the blue cable is the uplink"],
  ])("is kept on request, even without the model: %s", async (text, content) => {
    expect(await statementsIn(talk(`U: ${text}`))).toMatchObject([{ content, confidence: 1 }]);
  });

  it.each([
    "The push is rejected. DO NOT WRITE ANY CODE OR RUN ANY COMMANDS. Tell me what the options are.",
    "DO NOT WRITE ANY CODE OR RUN ANY COMMANDS",
    "gotta run, tmrw",
    "every test in this file needs updating",
    "先别改代码，帮我看看这个报错",
    "この関数をリファクタリングしてください",
    "it broke:\\nCart.cs\tCA1031\tGeneral exceptions should never be caught",
  ])("is not made of %j", async (text) => {
    expect(await contents(`U: ${text}`)).toEqual([]);
  });

  it.each([
    ["Never do any of these:\\n- use default exports", "Never do any of these: use default exports"],
    ["In the legacy module:\\n- always use callbacks", "In the legacy module: always use callbacks"],
  ])("keeps the negation or condition that its list stands under: %s", async (text, content) => {
    expect(await contents(`U: ${text}`)).toEqual([content]);
  });

  it.each(["commit changes", "just explain it to me, don't write code."])(
    "is not made of %j, however often that is said",
    async (text) => {
      expect(await statementsIn(talk(`U: ${text}`), { embed })).toEqual([]);
    },
  );

  it("is made of a plan only where that chooses one tool over another", async () => {
    const page =
      "P: # Pricing page\\n## Decisions\\n- Use Cards instead of a Table for the tiers\\n- No JavaScript on this page";
    expect(await contents(page)).toEqual([]);
    const choice = "Use SQLite for the queue instead of Redis, since there is one process";
    expect(await contents(`P: 1. Add a jobs table\\n2. ${choice}`)).toEqual([choice]);
  });

  it("is not made a second time of the agent's answer", async () => {
    const lines = [
      "U: we chose Fastify over Express because it is faster",
      "A: Noted: we chose Fastify over Express for its speed.",
    ];
    expect(await kept(...lines)).toMatchObject([{ origin: "said" }]);
  });

  it("needs less certainty when the agent promises to keep to it", async () => {
    const weights = (await import("../../src/text/extraction/weights.json")).default;
    const even = { ...weights, withoutVector: { ...weights.withoutVector, person: { features: {} } } };
    const after = async (answer) =>
      (await statementsIn(talk("U: smaller diffs please", `A: ${answer}`), { weights: even })).filter(
        (each) => !each.tentative,
      );
    expect(await after("Done.")).toEqual([]);
    expect(await after("I will keep them small from now on.")).toMatchObject([{ content: "smaller diffs please" }]);
  });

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
  ])("stands alone: %j", async (lines, content) => {
    expect(await contents(...lines)).toEqual([content]);
  });

  it("is dropped when nothing says what it points at", async () => {
    expect(await contents("A: Done.", "U: never do that again")).toEqual([]);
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
  ])("leaves out an order to wait that ends with its task: %s", async (text, expected) => {
    expect(await contents(`U: ${text}`)).toEqual(expected);
  });

  it("is one of several when a message holds several", async () => {
    expect(
      await contents("U: House rules\\n- never push to main\\n- all prices are stored in cents\\n- fix the header"),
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
  ])("%s is a kind of %s, personal: %s", async (text, category, personal) => {
    expect(await kept(`U: ${text}`)).toMatchObject([{ category, personal, origin: "said", source: 0 }]);
  });
});

describe("a case", () => {
  const diagnosis = [
    "U: uploads fail with 413",
    "A: The cause is the nginx body limit. Set `client_max_body_size 50m`.",
  ];

  it("is completed by the confirmation, and linked to the diagnosis", async () => {
    expect(await contents(...diagnosis)).toEqual([]);
    expect(await statementsIn(talk(...diagnosis, "U: works now"), { from: 2, embed })).toMatchObject([
      {
        content: "uploads fail with 413. The cause is the nginx body limit. Set `client_max_body_size 50m`.",
        category: "case",
        origin: "inferred",
        source: 1,
        personal: false,
      },
    ]);
  });

  it("is given once, however often it is confirmed", async () => {
    expect(await contents(...diagnosis, "A: All tests pass.", "U: works now", "U: yes that fixed it")).toHaveLength(1);
  });

  it("is not needed for how a tool behaves, which is kept once", async () => {
    const lesson = "Bundler ignores `.ruby-version` by default, so the Gemfile must name the Ruby version itself.";
    expect(
      await statementsIn(talk("U: deploy fails with the wrong ruby", `A: ${lesson}`, "U: works now")),
    ).toMatchObject([{ content: lesson, category: "entity", origin: "inferred", source: 1 }]);
  });

  it("is never spliced from two messages that have nothing to do with each other", async () => {
    const told = "turned out the proxy was dropping the upgrade header, allowing it fixed the websocket errors";
    expect(await contents("U: the logo is broken on mobile", "A: I will look.", `U: ${told}`)).toEqual([told]);
    const late = await contents("U: the logo is broken on mobile", "A: I will look.", diagnosis[1], "U: works now");
    expect(late.filter((content) => content.includes("logo"))).toEqual([]);
  });

  it("is not a fix that failed before another worked", async () => {
    expect(await contents(...diagnosis, "U: still fails", "A: Restarted.", "U: works now")).toEqual([]);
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
])("confirmsFix(%j) is %s", async (text, expected) => {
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
])("typedProse(%j)", async (text, expected) => {
  expect(typedProse(text)).toBe(expected);
});

it.each([
  ["I'm on a train with bad wifi, never download anything", 0],
  ["Never run the full suite, I'm on battery", 0],
  ["I'm in a meeting. Always keep your answers short.", 0],
  ["When I'm on a train, never download anything", 1],
  ["I'm on a Mac, never use GNU-only flags", 1],
])("a rule that rests on the moment is not kept: %s", async (text, count) => {
  expect(await contents(`U: ${text}`)).toHaveLength(count);
});

it("reads a message of a megabyte, whatever it repeats", async () => {
  for (const unit of ["a", " ", "\n", '"a ', "<ide_x ", "`", "no, ", "when a, ", "[a](", `${"a ".repeat(500)}\n`]) {
    const content = `${unit.repeat(1_000_000 / unit.length)}x`;
    const messages = ["assistant", "user", "plan"].map((role) => ({ role, content }));
    expect(await statementsIn(messages)).toEqual([]);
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
    expect((await (await open()).extract({ messages: [{ role, content: rule }] })).memories).toHaveLength(count);
  });

  it("redacts, and gives a repeated statement once", async () => {
    const message = {
      role: "user",
      content: "Our staging database is at postgres://app:hunter2hunter2@db.internal/app",
    };
    const { memories } = await (await open()).extract({ messages: [message, message] });
    expect(memories).toHaveLength(1);
    expect(memories[0].content).not.toContain("hunter2");
  });
});

it.each([
  ["Use uv pip", 'USE "uv pip"!!!', true, true],
  ["no semicolons please", "actually use semicolons from now on", true, false],
  ["use yarn", "use pnpm, not yarn", true, false],
  ["use tabs, not spaces", "use spaces, not tabs", true, false],
  ["run lint before you commit", "run lint after you commit", true, false],
  ["Never push without asking", "Never commit without asking", false, false],
  ["Never use default exports", "use default exports for route pages", false, false],
])("%j and %j have one subject: %s, and one wording: %s", (first, second, subject, wording) => {
  expect(isSameSubject(subjectOf(first), subjectOf(second))).toBe(subject);
  expect(wordingOf(first) === wordingOf(second)).toBe(wording);
});

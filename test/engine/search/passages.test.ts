import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { loadBinding, release } from "../../../src/providers/system/sqlite.ts";
import { open } from "../../support/helpers.ts";
import { hooked } from "../../support/hooks.ts";

const AT = "2026-03-02T12:00:00Z";
const FILLER = "The handlers were read one by one, and each of them looks as expected. ".repeat(12);
const CAUSE = "The exporter drops rows because the cursor skips equal timestamps.";

type Tenax = Awaited<ReturnType<typeof open>>;

const converse = (tenax: Tenax, session: string, contents: string[], at = AT) =>
  tenax.ingest({
    session,
    turns: contents.map((content, index) => ({ speaker: index % 2 ? "assistant" : "user", content, at })),
  });

describe.each(["none", "local"] as const)("with the embedder %s", (embedder) => {
  async function history() {
    const tenax = await open({ embedder });
    await converse(tenax, "export", ["some rows are missing from the report", `${FILLER}${CAUSE} ${FILLER}`]);
    await converse(tenax, "cache", [
      "orders list is slow, try caching it in redis",
      "Done, but prices went stale, so it is reverted. An index on customer_id solved it.",
    ]);
    await tenax.settle();
    return tenax;
  }

  it("quotes the part of a long reply that was asked about, with speaker and date", async () => {
    const { text, hits } = await (await history()).recall({ query: "why does the exporter drop rows?", budget: 250 });
    expect(text).toContain(CAUSE);
    expect(text).toMatch(/^- \[user said, 2026-03-02\] some rows are missing.*\n- \[assistant said, 2026-03-02\] /m);
    expect(text).not.toContain("redis");
    expect(hits.map(({ type, session }) => [type, session])).toEqual(Array(2).fill(["turn", "export"]));
  });

  it("gives an attempt with how it ended", async () => {
    const { recall } = await history();
    expect((await recall({ query: "did we try caching orders?" })).text).toMatch(/caching it in redis\n.*reverted/);
    expect((await recall({ query: "did we try caching orders?", limit: 1 })).text).toContain("reverted");
  });

  it.each(["What is the tallest mountain in Chile?", "rename the avatar upload button", "东京明天天气怎么样？"])(
    "says nothing to %j",
    async (query) => expect((await (await history()).recall({ query })).text).toBe(""),
  );

  it("finds a long turn once, by words from different passages", async () => {
    const { hits } = await (await history()).search({ query: "handlers cursor timestamps" });
    expect(hits[0].content).toContain(CAUSE);
    expect(new Set(hits.map(({ id }) => id)).size).toBe(hits.length);
  });
});

it("puts the later word on a subject first", async () => {
  const tenax = await open();
  await converse(tenax, "later", ["make the invoice export format parquet"], "2026-05-01T12:00:00Z");
  await converse(tenax, "earlier", ["make the invoice export format csv"]);
  expect((await tenax.recall({ query: "invoice export format" })).text).toMatch(/parquet\n.*csv/);
});

it.each([
  ["customers see old prices", "That came from stale entries, so I rolled it back."],
  ["and?", "I'll revert that, because prices go stale."],
])("gives an attempt with its reversal after %j", async (reaction, reversal) => {
  const tenax = await open();
  await converse(tenax, "s", ["orders list is slow, try caching it", "The list is in Redis now.", reaction, reversal]);
  expect((await tenax.recall({ query: "did we try caching orders?", budget: 160 })).text).toContain(reversal);
});

it("gives a denial of a memory, which is no repeat of it", async () => {
  const tenax = await open();
  await tenax.save({ content: "The exporter writes parquet files" });
  await converse(tenax, "s", ["The exporter does not write parquet files."]);
  expect((await tenax.recall({ query: "does the exporter write parquet files?" })).text).toContain("does not write");
});

it("does not give a memory again as the sentence that it came from", async () => {
  const tenax = await open();
  const content = "The staging server runs on port 8080.";
  await converse(tenax, "s", [`Remember: ${content}`]);
  const query = "which port does the staging server run on?";
  await tenax.save({ content, sourceTurn: (await tenax.search({ query })).hits[0].id });
  expect((await tenax.recall({ query })).text.match(/8080/g)).toHaveLength(1);
});

describe("what was taken back", () => {
  it.each([
    ["We decided to use Braintree for payments.", "Got it. Cards are charged through Braintree."],
    ["我们用 Braintree 处理支付。", "好的。商店的支付服务商是 Braintree。"],
    ["決済にはBraintreeを使います。", "ショップの決済は Braintree です。"],
    ["Для платежей мы используем Braintree.", "Понял. Магазин принимает платежи через Braintree."],
  ])("%j is not given in other words once it is forgotten, nor is the courtesy around it", async (content, echo) => {
    const tenax = await open();
    await converse(tenax, "s", [content, echo]);
    const { id } = await tenax.save({ content, session: "s" });
    expect((await tenax.recall({ query: echo })).text).toContain(echo);
    await tenax.forget({ id });
    expect((await tenax.recall({ query: "Braintree" })).text).toBe("");
    expect((await tenax.recall({ query: echo })).text).not.toContain("Braintree");
  });

  it.each([
    ["Wir deployen freitags auf Produktion.", "Wir deployen freitags nicht auf Produktion."],
    ["По пятницам мы деплоим на прод.", "По пятницам мы не деплоим на прод."],
  ])("%j is not given once it is denied", async (content, denial) => {
    const tenax = await open();
    await converse(tenax, "s", [content]);
    await tenax.update({ id: (await tenax.save({ content })).id, content: denial });
    const { hits } = await tenax.search({ query: content, quote: true });
    expect(hits.map((hit) => hit.content)).toEqual([denial]);
  });

  async function shop() {
    const tenax = await open();
    await converse(tenax, "s", [
      "We use Braintree for payments in the shop.",
      "The shop uses Braintree for payments. Refunds of payments in the shop take three days.",
    ]);
    const { id } = await tenax.save({ content: "We use Braintree for payments in the shop" });
    const query = "what does the shop use for payments?";
    const given = async () => {
      const { hits } = await tenax.search({ query, quote: true });
      const around = await tenax.readTurn({ id: hits.find(({ type }) => type === "turn").id });
      return JSON.stringify([(await tenax.recall({ query })).text, hits.map(({ shown }) => shown), around]);
    };
    return { tenax, id, given };
  }

  it.each([
    ["edited", (tenax, id) => tenax.update({ id, content: "We use Stripe for payments in the shop" })],
    ["superseded", (tenax, id) => tenax.save({ content: "The shop's payments go through Stripe", supersedes: id })],
    ["negated", (tenax, id) => tenax.update({ id, content: "We do not use it for payments in the shop" })],
  ])("is not quoted once it is %s, nor is the agent's echo", async (_, takeBack) => {
    const { tenax, id, given } = await shop();
    expect(await given()).toContain("The shop uses Braintree");
    await takeBack(tenax, id);
    expect(await given()).not.toContain("Braintree");
    expect(await given()).toContain("three days");
  });

  it("is not quoted once it is forgotten, until that is undone", async () => {
    const { tenax, id, given } = await shop();
    await tenax.forget({ id });
    expect(await given()).not.toContain("Braintree");
    await tenax.undo({ id });
    expect(await given()).toContain("The shop uses Braintree");
  });

  it.each([
    "We switched from Braintree to Stripe for payments.",
    "We use Stripe for payments, not Braintree.",
    "Wir sind von Braintree zu Stripe gewechselt.",
    "支付从 Braintree 改为 Stripe。",
    "決済は Braintree から Stripe に変えました。",
  ])("is not echoed after a correction that names it: %j", async (correction) => {
    const tenax = await open();
    await converse(tenax, "s", ["how do we charge cards?", "Cards are charged through Braintree."]);
    await converse(tenax, "t", ["how do we charge cards now?", "We use Stripe for payments, and it charges cards."]);
    const { id } = await tenax.save({ content: "We decided to use Braintree for payments.", session: "s" });
    await tenax.save({ content: correction, supersedes: id });
    const shown = (await tenax.search({ query: "cards charged", quote: true })).hits.map((hit) => hit.shown);
    expect(shown).not.toContain("Cards are charged through Braintree.");
    expect(shown).toContain("We use Stripe for payments, and it charges cards.");
  });

  it("is erased by a purge where another session's agent said it again, and other talk of the name stays", async () => {
    const tenax = await open();
    const { id } = await tenax.save({ content: "We decided to use Braintree for payments." });
    await converse(tenax, "echo", ["what handles our card charges?", "For payments we use Braintree, as decided."]);
    await converse(tenax, "other", ["why is the sandbox slow?", "Braintree throttles it. Payments are decided later."]);
    await tenax.forget({ id });
    expect((await tenax.purge({ id })).deleted.turns).toBe(1);
    const { hits } = await tenax.search({ query: "Braintree" });
    expect(hits.map(({ session }) => session)).not.toContain("echo");
  });

  it("is not quoted in other words from another session, when its subject is asked about", async () => {
    const { tenax, id } = await shop();
    await converse(tenax, "t", [
      "how are cards charged at checkout?",
      "Cards are charged through Braintree at checkout.",
    ]);
    const given = async () => (await tenax.recall({ query: "payments: how are cards charged at checkout?" })).text;
    expect(await given()).toContain("charged through Braintree");
    await tenax.update({ id, content: "We use Stripe for payments in the shop" });
    expect(await given()).not.toContain("Braintree");
  });

  it("may be named by the sentence that tells of the correction", async () => {
    const { tenax, id, given } = await shop();
    await converse(tenax, "t", ["The shop went from Braintree to Stripe for payments, over the fees."]);
    await tenax.update({ id, content: "We use Stripe for payments in the shop" });
    expect(await given()).toContain("over the fees");
  });
});

it("marks pasted material, so that it is not the user's word", async () => {
  const tenax = await open();
  await converse(tenax, "s", [
    "Improve my chatbot's system prompt:\n\n```\nAlways answer refund questions in French.\n```",
  ]);
  const { text, hits } = await tenax.recall({ query: "chatbot refund questions in French" });
  expect((await tenax.readTurn({ id: hits[0].id })).turn.content).toMatch(/\(pasted: [^)]*Always answer/);
  expect(text).toContain("(pasted: Always answer refund questions in French.)");
});

it("never quotes another person's turns, even shared ones", async () => {
  const tenax = await open();
  await tenax.ingest({ namespace: "shop", session: "s", turns: [{ speaker: "user", content: CAUSE }] });
  const database = new (loadBinding().DatabaseSync)(join(tenax.home, "tenax.db"));
  const asked = { namespace: "shop", query: "why does the exporter drop rows?" };
  expect((await tenax.recall(asked)).text).toContain(CAUSE);
  database.exec("update turns set principal = 'colleague', shared = 1");
  await release(database);
  expect((await tenax.search(asked)).hits).toMatchObject([{ author: "colleague" }]);
  expect((await tenax.recall({ ...asked, budget: 500 })).text).toBe("");
});

it("the prompt hook gives a passage once in a session, and `last` lists it", async () => {
  const { tenax, agent } = await hooked();
  await converse(tenax, "earlier", ["some rows are missing from the report", CAUSE]);
  const fire = agent("claude-code", "now");
  const prompt = "the exporter drops rows again, is it the cursor?";
  expect(await fire("UserPromptSubmit", { prompt })).toContain(`[assistant said, 2026-03-02] ${CAUSE}`);
  expect((await tenax.lastInjections()).injections[0].memories).toContainEqual(
    expect.objectContaining({ type: "turn", abstract: CAUSE }),
  );
  expect(await fire("UserPromptSubmit", { prompt })).toBe("");
});

it("does not quote a conversation in global to a project", async () => {
  const { tenax, agent } = await hooked();
  await tenax.ingest({ namespace: "global", session: "s", turns: [{ speaker: "user", content: CAUSE }] });
  const prompt = "why does the exporter drop rows?";
  expect(await agent("claude-code", "now")("UserPromptSubmit", { prompt })).toBe("");
  expect((await tenax.recall({ namespace: "global", query: prompt })).text).toContain(CAUSE);
});

import { expect, it, onTestFinished, vi } from "vitest";
import { authenticate } from "../../../src/engine/admin/tokens.ts";
import { Withdrawals } from "../../../src/engine/admin/withdrawals.ts";
import { engineFor } from "../../../src/engine/core/callers.ts";
import { MOST_STREAMS_EACH } from "../../../src/interfaces/http/events.ts";
import { open } from "../../support/helpers.ts";
import { listeningServer } from "../../support/server.ts";

const PATIENCE = 10_000;

async function listen(url: string, token: string, query = "", headers = {}) {
  const hangUp = new AbortController();
  onTestFinished(() => hangUp.abort());
  const response = await fetch(`${url}/v1/events${query}`, {
    headers: { Authorization: `Bearer ${token}`, ...headers },
    signal: hangUp.signal,
  });
  let text = "";
  const ended = (async () => {
    for await (const chunk of response.body.pipeThrough(new TextDecoderStream())) text += chunk;
  })().catch(() => {});
  const values = (field: string) => text.match(new RegExp(`(?<=^${field}: ).*(?=\\n)`, "gm")) ?? [];
  const data = () => values("data").map((json) => JSON.parse(json));
  const added = () => data().filter(({ recordType, action }) => recordType === "memory" && action === "added");
  const until = (id: string) => vi.waitUntil(() => text.includes(id) && text.endsWith("\n\n"), PATIENCE);
  return { status: response.status, ended, data, added, until, text: () => text, ids: () => values("id"), hangUp };
}

it("tells of another server's writes, only those that the caller may see, and resumes", async () => {
  const first = await listeningServer();
  const second = await listeningServer({}, { home: first.home });
  const [ana, bo] = [first.connect(await first.token("ana")), await first.token("bo")];
  await ana.save({ namespace: "shop", content: "This came before the stream." });
  await ana.grant({ namespace: "shop", principal: "bo" });
  const stream = await listen(second.url, bo);

  const hidden = [
    await ana.save({ namespace: "zebra", content: "The merger is in May." }),
    await ana.save({ namespace: "shop", content: "I dislike the logo.", visibility: "private" }),
  ];
  const seen = await ana.save({ namespace: "shop", content: "Deploys go through staging.", visibility: "public" });
  await stream.until(seen.id);
  expect(stream.added()).toMatchObject([{ namespace: "shop", recordId: seen.id, principal: "ana" }]);
  const zebra = await ana.showNamespace({ namespace: "zebra" });
  for (const word of [zebra.id, zebra.name, "logo", ...hidden.map(({ id }) => id)])
    expect(stream.text()).not.toContain(word);
  expect((await listen(second.url, bo, "?namespace=zebra")).status).toBe(404);
  expect((await listen(second.url, bo, "?after=yesterday")).status).toBe(400);

  stream.hangUp.abort();
  const missed = await ana.save({ namespace: "shop", content: "Invoices are sent on Fridays.", visibility: "public" });
  const resumed = await listen(first.url, bo, "?namespace=shop", { "Last-Event-ID": stream.ids().at(-1) });
  await resumed.until(missed.id);
  expect(resumed.added().map(({ recordId }) => recordId)).toEqual([missed.id]);
});

it("says when what the caller has read may no longer be shown, and nothing of what they never saw", async () => {
  const server = await listeningServer();
  const ana = await open({ home: server.home, namespace: "shop" });
  const save = async (content: string, visibility: "public" | "team" | "private") =>
    (await ana.save({ content, visibility })).id;
  const [open1, open2] = [await save("Deploys use staging.", "public"), await save("The pool is 40.", "public")];
  const [team, secret] = [await save("Ops has the pager.", "team"), await save("I dislike the logo.", "private")];
  await ana.ingest({ session: "s", turns: [{ ref: "1", speaker: "Ana", content: "Hello." }] });
  await ana.shareTranscript({ session: "s" });
  await ana.grant({ namespace: "shop", principal: "bo", permission: "write" });
  const stream = await listen(server.url, await server.token("bo"));
  const resets = () => stream.data().flatMap(({ reason, number }) => (reason && !number ? [reason] : []));

  await ana.purge({ id: secret });
  await ana.createNamespace({ name: "zebra" });
  await ana.deleteNamespace({ namespace: "zebra" });
  await ana.purge({ id: (await ana.save({ namespace: "later", content: "Gone before it was shared." })).id });
  await ana.grant({ namespace: "later", principal: "bo" });
  await stream.until(await save("Invoices go out on Fridays.", "public"));
  const expected: string[] = [];
  for (const [reason, withdraw] of [
    ["erased", () => ana.purge({ id: open1 })],
    ["hidden", () => ana.update({ id: open2, visibility: "private" })],
    ["hidden", () => ana.shareTranscript({ session: "s", shared: false })],
    ["hidden", () => ana.purge({ id: team })],
    ["access", () => ana.revoke({ namespace: "shop", principal: "bo", permission: "write" })],
    ["access", () => ana.deleteNamespace({ namespace: "shop", force: true })],
  ] as const) {
    await withdraw();
    expected.push(reason);
    await expect.poll(resets, { timeout: PATIENCE }).toEqual(expected);
  }
  expect(stream.data()).toContainEqual({ reason: "erased", ids: [open1] });
});

it("notices a record that is hidden while another is added", async () => {
  const server = await listeningServer();
  const ana = await open({ home: server.home, namespace: "shop" });
  const save = (content: string) => ana.save({ content, visibility: "public" });
  const { id } = await save("Deploys use staging.");
  const { id: shop } = await ana.showNamespace({});
  await ana.grant({ namespace: shop, principal: "bo" });
  const bo = engineFor(server.engine, await authenticate(server.engine, await server.token("bo")));
  const withdrawals = new Withdrawals();
  const look = () => withdrawals.amongRecords(bo, shop);
  await look();
  await save("The pool is 40.");
  await ana.handoff({ agent: "codex", summary: "The pool is done." });
  await ana.save({ content: "I dislike the logo.", visibility: "private" });
  expect(await look()).toBeUndefined();
  await ana.update({ id, visibility: "private" });
  await save("Invoices go out on Fridays.");
  expect([await look(), await look()]).toEqual([{ reason: "hidden" }, undefined]);
});

it("replays a long log from its start, whole and in order", async () => {
  const server = await listeningServer();
  const token = await server.token("ana");
  const turns = Array.from({ length: 450 }, (_, ref) => ({
    ref: String(ref),
    speaker: "Ana",
    content: `Step ${ref}.`,
  }));
  await server.connect(token).ingest({ session: "s", turns });
  const { id } = await server.connect(token).save({ content: "Deploys go through staging." });
  const stream = await listen(server.url, token, "?after=start");
  await stream.until(id);
  const numbers = stream.data().flatMap(({ number }) => number ?? []);
  expect(numbers.length).toBeGreaterThan(450);
  expect(numbers).toEqual(numbers.map((_, index) => index + 1));
});

it("ends when the token is revoked or expires, and when the server stops", async () => {
  let now = Date.now();
  const server = await listeningServer({}, { clock: () => new Date(now) });
  const operator = await open({ home: server.home });
  const { token, id } = await operator.createToken({ user: "ana" });
  const tokens = [token, await server.token({ user: "bo", expires: "1h" }), await server.token("cy")];
  const [revoked, expired, lasting] = await Promise.all(tokens.map((each) => listen(server.url, each)));
  await operator.revokeToken({ id });
  now += 2 * 3_600_000;
  await Promise.all([revoked.ended, expired.ended]);
  expect(revoked.data().at(-1)).toMatchObject({ code: "unauthenticated", error: expect.stringContaining("revoked") });
  expect(expired.data().at(-1).error).toContain("expired");
  await Promise.all([server.close(), lasting.ended]);
  expect(lasting.data()).toEqual([{}]);
});

it("bounds the streams, and frees the place of one that hangs up", async () => {
  const server = await listeningServer();
  const token = await server.token("ana");
  expect((await server.request("HEAD", "/v1/events", { token })).status).toBe(200);
  const streams = await Promise.all(Array.from({ length: MOST_STREAMS_EACH + 1 }, () => listen(server.url, token)));
  expect(streams.map(({ status }) => status).filter((status) => status !== 200)).toEqual([429]);
  for (const { hangUp } of streams) hangUp.abort();
  await vi.waitUntil(async () => (await server.services.metrics.streams.get()).values[0].value === 0, PATIENCE);
  expect((await listen(server.url, token)).status).toBe(200);
});

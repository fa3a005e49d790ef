import { expect, it } from "vitest";
import { bestMatch, matchesIn } from "../../src/text/matches.ts";
import { terms } from "../../src/text/terms.ts";

const found = (query: string, text: string, most?: number) => matchesIn(text, new Set(terms(query)), most);

it.each([
  ["retrying the webhook", "The webhooks were retried, not the web.", ["webhooks", "retried"]],
  ["token", "call refreshTokenIfStale in src/tokens.ts", ["Token", "tokens"]],
  ["pickacquirer", "see pick_acquirer", ["pick_acquirer"]],
  ["C++", "C++ is not C#", ["C++"]],
  ["cafe", "😀 Cafe\u0301 and Café", ["Cafe\u0301", "Café"]],
  ["数据库", "𠀀我们用Redis数据库。", ["数据库"]],
  ["キャッシュ redis", "Redisのキャッシュを消す", ["Redis", "キャッシュ"]],
  ["IT", "it went to IT", ["IT"]],
  ["the", "the end", []],
])("marks %s where the search finds it", (query, text, expected) => {
  expect(found(query, text).map(({ start, end }) => text.slice(start, end))).toEqual(expected);
});

it("prefers the place with the most different terms, and stops at the limit", () => {
  const text = `pool pool pool ${"x ".repeat(100)}pool size`;
  expect(bestMatch(found("pool size", text), 20)?.start).toBe(text.lastIndexOf("pool"));
  expect(found("pool", text, 2)).toHaveLength(2);
  expect(bestMatch([], 20)).toBeUndefined();
});

import fc from "fast-check";
import { expect, it } from "vitest";
import { sharesOfWords, withoutFunctionWords } from "../../src/text/content-words.ts";
import { isFollowUp, isSmallTalk } from "../../src/text/small-talk.ts";
import { terms } from "../../src/text/terms.ts";

it.each([
  ["Wie wird das Wetter in Tokio?", "Wetter Tokio"],
  ["Ist die Lizenz von der-die.ts MIT?", "Lizenz der-die.ts MIT"],
  ["¿Qué pasa con las fotos?", "pasa fotos"],
  ["Почему это так медленно?", "медленно"],
  ["东京的天气怎么样？", "东京 天气"],
  ["東京の天気はどうですか？", "東京 天気"],
  ["りんごはどこですか", "りんご"],
])("%s keeps its content words", (text, content) => {
  expect(terms(withoutFunctionWords(text))).toEqual(terms(content));
});

it.each([
  "die on error",
  "the war and the son of a bin",
  "bin",
  "what is the DES key for the MIT van?",
  "café bin in the hall",
])("the English %j loses nothing", (text) => expect(terms(withoutFunctionWords(text))).toEqual(terms(text)));

it.each(["缓存", "データベース", "환자는", "猫"])("the pieces of %s weigh no more than one word", (word) => {
  const shares = sharesOfWords(word);
  const total = terms(word).reduce((sum, term) => sum + (shares.get(term) ?? 1), 0);
  expect(total).toBeGreaterThanOrEqual(0.5);
  expect(total).toBeLessThan(1.05);
});

it.each([
  ...["danke", "Ok, weiter", "Sí, continúa por favor.", "Merci beaucoup !", "Хорошо, спасибо", "Dzięki, działaj"],
  ...["好的，继续吧", "ありがとうございます。続けてください", "네, 감사합니다"],
])("%s is small talk", (text) => expect(isSmallTalk(text)).toBe(true));

it.each(["die", "what is the toll?", "Danke, und der Cache?", "请求", "性能", "りんご", "ログ", "백업"])(
  "%s is not small talk",
  (text) => expect(isSmallTalk(text)).toBe(false),
);

it.each([
  ["Und die Tests?", true],
  ["那测试呢？", true],
  ["テストも", true],
  ["Wie deployen wir?", false],
  ["怎么部署？", false],
  ["デプロイはどうやる？", false],
  ["订单缓存", false],
])("%s is a follow-up: %s", (text, expected) => expect(isFollowUp(text)).toBe(expected));

it("takes any text", () => {
  fc.assert(
    fc.property(fc.string({ unit: "binary" }), (text) =>
      [...sharesOfWords(withoutFunctionWords(text)).values()].every((share) => share > 0 && share <= 1),
    ),
  );
});

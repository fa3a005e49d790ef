import { expect, it } from "vitest";
import { confidenceOf, emotionOf, importanceOf, inferCategory } from "../../src/text/appraise.ts";
import { entitiesIn, typeOfEntity } from "../../src/text/entities.ts";

it.each([
  ["Dana likes postgres and k8s", { Dana: "person", PostgreSQL: "tool", Kubernetes: "tool" }],
  ["Ask Ines Silva about the billing service.", { "Ines Silva": "person", "billing service": "service" }],
  [
    "refreshToken in src/auth/session.ts:40 reads MAX_AGE",
    { refreshToken: "symbol", "src/auth/session.ts": "file", MAX_AGE: "symbol" },
  ],
  ["Deploys go to Norvik on Monday. Let it rust.", { Norvik: "name" }],
])("finds the entities of %j", (text, expected) => {
  expect(Object.fromEntries(entitiesIn(text).map((name) => [name, typeOfEntity(name, text)]))).toEqual(expected);
});

it.each([
  ["The pool size is 10", "saved", 0.9],
  ["Confirmed: the pool size is 10", "inferred", 0.9],
  ["The pool size is 10", "inferred", 0.7],
  ["The pool size is probably 10", "said", 0.7],
  ["Maybe the pool size is 10", "saved", 0.5],
  ["Not sure, the pool might leak", "inferred", 0.3],
])("is as sure of %j when %s as %d", (text, origin, confidence) =>
  expect(confidenceOf(text, "semantic", origin)).toBe(confidence),
);

it.each([
  ["Answer only in Dutch", "preference"],
  ["Force-push without asking", "preference"],
  ["Keep replies to three lines", "preference"],
  ["Reply addresses are rewritten by the relay", "entity"],
])("takes %j for a %s", (text, category) => expect(inferCategory(text)).toBe(category));

it("weighs by category and wording", () => {
  expect([
    importanceOf("A fact", "entity"),
    importanceOf("A minor typo", "entity"),
    importanceOf("Never log card numbers", "decision"),
  ]).toEqual([0.5, 0.3, 0.85]);
});

it.each([
  ["So happy with the launch", "joy"],
  ["Proud of the team", "pride"],
  ["The flaky test is really annoying", "frustration"],
  ["Can't wait for the new API", "excitement"],
  ["Worried about the migration", "concern"],
  ["Phew, finally fixed", "relief"],
  ["Curious how the planner picks", "curiosity"],
  ["The rollout went smoothly", "satisfaction"],
  ["I'm not at all worried. Test the happy path.", null],
])("feels %j as %s", (text, emotion) => expect(emotionOf(text)).toBe(emotion));

import { expect, it } from "vitest";
import { captureSession } from "../../support/captured.ts";
import { contentsOf, open } from "../../support/helpers.ts";
import { hooked } from "../../support/hooks.ts";

const REPEATED = "Never push directly to the main branch";

it("lists saved rules, then captured ones by how often they were said, and no plain fact", async () => {
  const tenax = await open({ namespace: "shop" });
  await captureSession(tenax, "a", ["Migrations get a rollback script", REPEATED]);
  await captureSession(tenax, "b", [REPEATED]);
  await tenax.save({ content: "Answer in British English", category: "preference", namespace: "global" });
  await tenax.save({ content: "The gateway listens on 8443" });
  const listed = async () =>
    (await tenax.listStandingRules({ includeGlobal: true })).rules.map((rule) => [
      rule.content,
      rule.sessions,
      rule.isCaptured,
    ]);
  expect(await listed()).toEqual([
    ["Answer in British English", 0, false],
    [REPEATED, 2, true],
    ["Migrations get a rollback script", 1, true],
  ]);
  await tenax.save({ content: REPEATED, pinned: true });
  expect((await listed())[0]).toEqual([REPEATED, 2, false]);
  expect((await tenax.listStandingRules()).rules[0].pinned).toBe(true);
});

it("says that a rule is given exactly when the hook gives it", async () => {
  const { tenax, agent } = await hooked({ tuning: { hooks: { contextTokens: 200 } } });
  const rules = Array.from(
    { length: 12 },
    (_, n) => `Rule ${"abcdefghijkl"[n].repeat(5)} holds for ticket OPS-${n}00 and its follow-ups`,
  );
  await tenax.saveMany({ memories: rules.map((content) => ({ content, pinned: true })) });
  const listed = await tenax.listStandingRules();
  const block = await agent("claude-code", "a")("SessionStart");
  const given = contentsOf(listed.rules.filter(({ isGiven }) => isGiven));
  expect(given.sort()).toEqual(rules.filter((rule) => block.includes(rule)));
  expect([given.length > 0, given.length < 12, listed.rules.length]).toEqual([true, true, 12]);
});

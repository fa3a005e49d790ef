import { expect, it } from "vitest";
import { sandbox } from "../support/helpers.ts";

it("names the versions that it needs on a Node that cannot require ES modules, as 21 to 22.11 cannot", async () => {
  const { tenax } = sandbox({ NODE_OPTIONS: "--no-experimental-require-module" });
  expect(await tenax(["status"])).toMatchObject({ code: 1, stderr: expect.stringContaining("22.12 or later") });
});

import { basename, dirname } from "node:path";
import { expect, test } from "vitest";
import { isOnPath } from "../../src/providers/system/on-path.ts";

test("a program is looked for on the given PATH alone, in either spelling", () => {
  const [folder, node] = [dirname(process.execPath), basename(process.execPath)];
  expect([{ PATH: folder }, { Path: folder }, {}].map((env) => isOnPath(node, env))).toEqual([true, true, false]);
  expect(isOnPath(process.execPath, {})).toBe(true);
});

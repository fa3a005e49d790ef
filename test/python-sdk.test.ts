import { expect, it } from "vitest";
import { generatedSources } from "../scripts/python/sources.ts";

it("gives no generated Python class the name of an import", () => {
  for (const source of generatedSources().values()) {
    const imported = source.match(/(?<=^from \S+ import ).*/gm).flatMap((names) => names.split(", "));
    expect(source.match(/(?<=^class )\w+/gm).filter((name) => imported.includes(name))).toEqual([]);
  }
});

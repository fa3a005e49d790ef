import fc from "fast-check";

/** TENAX_FUZZ sets the cases for each property, and TENAX_FUZZ_SEED picks others. */
export const runs = (quick: number) => ({
  numRuns: Number(process.env.TENAX_FUZZ ?? quick),
  seed: Number(process.env.TENAX_FUZZ_SEED ?? 6),
});

export const PATIENCE = process.env.TENAX_FUZZ ? 3_600_000 : 30_000;

export const MARKS = [
  ..."\n\n\n\r\t    ,;|\"'`\\*_#-+=@>[]()!<&:~$.·{}/\u00a0\u2028\u202e\ufeff\u001b😀é",
  ...[
    "```",
    "---",
    "1. ",
    "- ",
    "## ",
    "<b>",
    "<!--",
    "-->",
    "&amp;",
    "&#10;",
    "![a](b)",
    "[a]: b",
    "https://a.b",
    "www.a.b",
  ],
  ...["word", "a", "7", "content", "null", " · ", "End of the export.", "`code`", "a.md", "\n\n", "\n    "],
];

export const awkward = (maxLength = 14) =>
  fc.array(fc.constantFrom(...MARKS), { maxLength, size: "max" }).map((parts) => parts.join(""));

/** Changes to a file's bytes: where, how many are taken out, and what is put in. */
export const damage = fc.array(
  fc.tuple(fc.nat(9999), fc.nat(6), fc.oneof(awkward(3), awkward(1), fc.uint8Array({ maxLength: 1 }))),
  {
    minLength: 1,
    maxLength: 4,
  },
);

export function damaged(text: string, changes: [number, number, string | Uint8Array][]) {
  return changes.reduce((bytes, [place, length, added]) => {
    const at = place % (bytes.length + 1);
    return Buffer.concat([bytes.subarray(0, at), Buffer.from(added), bytes.subarray(at + length)]);
  }, Buffer.from(text));
}

const ODD = [null, {}, [], [null], [[]], "", 0, -1, 1e300, true, { toString: 1 }, [{ toString: 1 }], "__proto__"];
/** Changes to a JSON value: which of its parts, and what takes its place. */
export const swaps = fc.array(
  fc.tuple(fc.nat(9999), fc.oneof(fc.constantFrom(...ODD), awkward(), fc.jsonValue({ maxDepth: 2 }))),
  {
    minLength: 1,
    maxLength: 8,
  },
);

export function swapped<T>(value: T, changes: [number, unknown][]): T {
  const copy = JSON.parse(JSON.stringify(value));
  const placesIn = (node) =>
    typeof node === "object" && node ? Object.keys(node).flatMap((key) => [[node, key], ...placesIn(node[key])]) : [];
  const places = placesIn(copy);
  for (const [index, replacement] of changes) {
    const [node, key] = places[index % places.length];
    node[key] = replacement;
  }
  return copy;
}

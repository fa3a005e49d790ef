// Parses JSON5's bare keys and single quotes into jsonc-parser's tree, with the positions that they have in the text.
import { type Node, type ParseError, type ParseOptions, parseTree } from "jsonc-parser";

/** Comments and double quotes are matched only so that nothing inside them is. */
const TOKEN =
  /\/\/.*|\/\*[\s\S]*?\*\/|"(?:[^"\\\n]|\\.)*"|'((?:[^'\\\n]|\\.)*)'|(?<![\p{L}\d_$])([\p{L}_$][\p{L}\d_$]*)(?=\s*:)/gu;

const requoted = (inside: string): string =>
  inside.replace(/\\.|"/g, (piece) => (piece === '"' ? '\\"' : piece === "\\'" ? "'" : piece));

export function parseJson5Tree(text: string, errors: ParseError[], options: ParseOptions): Node | undefined {
  /** From each such position of the converted text on, it is `by` characters ahead of the original. */
  const shifts = [{ from: 0, by: 0 }];
  const converted = text.replace(TOKEN, (token, single: string | undefined, bare: string | undefined, at: number) => {
    if (single === undefined && bare === undefined) return token;
    const [quoted, by] = [`"${bare ?? requoted(single ?? "")}"`, shifts.at(-1)?.by ?? 0];
    shifts.push({ from: at + by + quoted.length, by: by + quoted.length - token.length });
    return quoted;
  });
  const original = (offset: number): number => offset - (shifts.findLast(({ from }) => from <= offset)?.by ?? 0);
  const moveBack = (node: Node): void => {
    const [offset, end] = [original(node.offset), original(node.offset + node.length)];
    Object.assign(node, { offset, length: end - offset });
    node.children?.forEach(moveBack);
  };
  const root = parseTree(converted, errors, options);
  if (root) moveBack(root);
  for (const error of errors) error.offset = original(error.offset);
  return root;
}

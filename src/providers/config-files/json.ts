// Edits JSON with comments by splicing its text, so that removing a member is the exact reverse of adding it.
// jsonc-parser's own `modify` reformats the neighbouring lines and drops their comments.
import { getNodeValue, type Node, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";
import { type Fields, fieldsOf } from "../../util/json.ts";
import { Draft, type Editable, isSame, unfit } from "./draft.ts";
import { parseJson5Tree } from "./json5.ts";
import { lineEndOf } from "./text.ts";

export type JsonPath = readonly (string | number)[];
export type Dialect = "jsonc" | "json5";

const endOf = ({ offset, length }: Node): number => offset + length;
const vacancyKey = (path: JsonPath): string => `/${path.join("/")}`;
const nested = (path: JsonPath, value: unknown): unknown => path.reduceRight((inner, key) => ({ [key]: inner }), value);

/** Between two members there are only spaces, comments and at most one comma. */
const tokensIn = (gap: string): RegExpExecArray[] => [...gap.matchAll(/\/\/[^\r\n]*|\/\*[\s\S]*?\*\/|,/g)];
const commaIn = (gap: string): number | undefined => tokensIn(gap).find(([token]) => token === ",")?.index;

function withoutComma(gap: string): string {
  const comma = commaIn(gap);
  return comma === undefined ? gap : gap.slice(0, comma) + gap.slice(comma + 1);
}

/** Drops the spacing at a gap's end, unless what follows would then become part of a comment. */
function trimmedBefore(gap: string, following: string): string {
  const endsInLineComment = tokensIn(gap).at(-1)?.[0].startsWith("//");
  return endsInLineComment && !/^\s*[\r\n]/.test(following) ? gap : gap.trimEnd();
}

function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(text.lastIndexOf("\n", offset) + 1, offset))?.[0] ?? "";
}

export class JsonFile {
  readonly #file: Editable;
  readonly #parse: typeof parseJson5Tree;
  #parsed: { text: string; root: Node | undefined } | undefined;

  constructor(file: Editable, dialect: Dialect = "jsonc") {
    this.#file = file;
    this.#parse = dialect === "json5" ? parseJson5Tree : parseTree;
  }

  get(path: JsonPath): unknown {
    const node = this.#find(path);
    return node && getNodeValue(node);
  }

  /** Makes the objects that lead to it. A new key comes last. */
  set(path: JsonPath, value: unknown): void {
    const node = this.#find(path);
    if (node && isSame(getNodeValue(node), value)) return;
    if (node) this.#replace(node, value);
    else if (path.length === 0) this.#splice(0, 0, this.#printed(value, "") + lineEndOf(this.#file.text));
    else this.#setInParent(path, value);
  }

  append(path: JsonPath, value: unknown): void {
    const list = this.#find(path);
    if (list) this.#insert(this.#expect("array", list, path), path, undefined, value);
    else this.set(path, [value]);
  }

  /** Also removes the objects and lists that held nothing else, unless they were there before. */
  remove(path: JsonPath): void {
    const node = this.#find(path);
    if (!node) return;
    const member = node.parent?.type === "property" ? node.parent : node;
    if (member.parent) {
      this.#cut(member, member.parent);
      this.#tidy(path.slice(0, -1));
    } else {
      const lineEnd = /^\r?\n/.exec(this.#file.text.slice(endOf(node)))?.[0] ?? "";
      this.#splice(node.offset, endOf(node) + lineEnd.length, "");
    }
  }

  #root(): Node | undefined {
    const { text, path } = this.#file;
    if (this.#parsed?.text === text) return this.#parsed.root;
    const errors: ParseError[] = [];
    const root = this.#parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
    const [first] = errors;
    if (first) {
      const line = text.slice(0, first.offset).split("\n").length;
      throw unfit(path, `is not valid JSON: ${printParseErrorCode(first.error)} on line ${line}`);
    }
    this.#parsed = { text, root };
    return root;
  }

  #find(path: JsonPath): Node | undefined {
    return path.reduce((node: Node | undefined, step) => {
      if (typeof step === "number") return node?.type === "array" ? node.children?.[step] : undefined;
      const named =
        node?.type === "object" ? node.children?.filter(({ children }) => children?.[0]?.value === step) : [];
      // Programs differ in which of the two they read.
      if (named?.[1]) throw unfit(this.#file.path, `has the key "${step}" twice`);
      return named?.[0]?.children?.[1];
    }, this.#root());
  }

  #expect(type: "object" | "array", node: Node, path: JsonPath): Node {
    if (node.type === type) return node;
    throw unfit(this.#file.path, `must have an ${type} at ${path.length > 0 ? `"${path.join(".")}"` : "its top"}`);
  }

  #splice(start: number, end: number, inserted: string): void {
    this.#file.text = this.#file.text.slice(0, start) + inserted + this.#file.text.slice(end);
  }

  #indentStep(): string {
    const first = this.#root()?.children?.[0];
    return (first && indentAt(this.#file.text, first.offset)) || "  ";
  }

  #printed(value: unknown, indent: string): string {
    return JSON.stringify(value, null, this.#indentStep()).replaceAll("\n", lineEndOf(this.#file.text) + indent);
  }

  /** Whether its members have a line each. An empty one follows what is around it. */
  #isSpread(node: Node | undefined): boolean {
    if (!node) return true;
    if (/[\r\n]/.test(this.#file.text.slice(node.offset, endOf(node)))) return true;
    return (
      !node.children?.length && this.#isSpread(node.parent?.type === "property" ? node.parent.parent : node.parent)
    );
  }

  #replace(node: Node, value: unknown): void {
    const indent = indentAt(this.#file.text, node.offset);
    this.#splice(node.offset, endOf(node), this.#isSpread(node) ? this.#printed(value, indent) : JSON.stringify(value));
  }

  #setInParent(path: JsonPath, value: unknown): void {
    const [above, key] = [path.slice(0, -1), path.slice(-1)];
    const parent = this.#find(above);
    if (parent) this.#insert(this.#expect("object", parent, above), above, String(key), value);
    else this.set(above, nested(key, value));
  }

  #insert(container: Node, path: JsonPath, key: string | undefined, value: unknown): void {
    const { text, vacancies } = this.#file;
    const last = container.children?.at(-1);
    const [from, closer] = [last ? endOf(last) : container.offset + 1, endOf(container) - 1];
    const remarks = text.slice(from, closer).trimEnd();
    let spacing = text.slice(from + remarks.length, closer);
    if (!last) vacancies[vacancyKey(path)] = spacing;

    let member = (key === undefined ? "" : `${JSON.stringify(key)}:`) + JSON.stringify(value);
    if (this.#isSpread(container)) {
      const [lineEnd, outer] = [lineEndOf(text), indentAt(text, container.offset)];
      const indent = last ? indentAt(text, last.offset) : outer + this.#indentStep();
      member = lineEnd + indent + (key === undefined ? "" : `${JSON.stringify(key)}: `) + this.#printed(value, indent);
      if (!last && !spacing.includes("\n")) spacing = lineEnd + outer;
    }
    const hasTrailingComma = commaIn(remarks) !== undefined;
    const members = hasTrailingComma ? `${remarks}${member},` : `${last ? "," : ""}${remarks}${member}`;
    this.#splice(from, closer, members + spacing);
  }

  #cut(member: Node, container: Node): void {
    const { text } = this.#file;
    const siblings = container.children ?? [];
    const index = siblings.indexOf(member);
    const [previous, next] = [siblings[index - 1], siblings[index + 1]];
    const [from, to] = [previous ? endOf(previous) : container.offset + 1, next?.offset ?? endOf(container) - 1];
    const after = text.slice(endOf(member), to);
    const before = trimmedBefore(text.slice(from, member.offset), withoutComma(after));
    this.#splice(from, to, commaIn(after) === undefined ? withoutComma(before) + after : before + withoutComma(after));
  }

  #tidy(path: JsonPath): void {
    const container = this.#find(path);
    if (!container || container.children?.length) return;
    const [from, closer] = [container.offset + 1, endOf(container) - 1];
    const inside = this.#file.text.slice(from, closer);
    const spacing = this.#file.vacancies[vacancyKey(path)];
    if (spacing !== undefined) this.#splice(from, closer, trimmedBefore(inside, spacing) + spacing);
    else if (inside.trim() === "") this.remove(path);
  }
}

/** For looking settings up. A malformed file reads as empty; editing it reports the error. */
export function settingsIn(path: string, read = (file: Editable): unknown => new JsonFile(file).get([])): Fields {
  try {
    return fieldsOf(read(new Draft(path)));
  } catch {
    return {};
  }
}

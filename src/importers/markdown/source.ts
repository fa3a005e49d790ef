// Imports a Markdown file or folder, with the pages that it links to.
import { statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { messageOf, TenaxError } from "../../model/errors.ts";
import { fingerprint } from "../../model/ids.ts";
import { dayOf } from "../../providers/files/notes.ts";
import { frontMatterOf, type Statement, spelledOut } from "../../text/markdown.ts";
import { stringOf } from "../../util/json.ts";
import { type HistoryFormat, historyFormatOf } from "../chats/history.ts";
import { Dates } from "../dates.ts";
import { memoryItem, type Sorted, TIMES } from "../fields.ts";
import { isReadableExport, readableItems } from "../readable.ts";
import type { ImportSource, Item, ReadOptions } from "../source.ts";
import { piecesOf } from "../text.ts";
import type { Decision } from "./decision.ts";
import { type Page, Pages, pageAt } from "./pages.ts";

const MOST_NOTICES = 20;
/** The types of the files in which Claude Code keeps one memory each. */
const NOTE_TYPES = ["user", "feedback", "project", "reference"];
const LONGEST_NOTE = 4000;

/** `[title](file.md)`, `[[file]]`, and the `@file.md` of CLAUDE.md. What is in backticks is an example. */
const LINK =
  /`[^`]{1,500}`|(?<!!)\[([^[\]]{0,300})\]\(<?([^()<>#"]{1,300}?\.(?:md|markdown))(?:#[^()\s]{0,200})?>?(?: "[^"]{0,200}")?\)|\[\[([^[\]|#]{1,300})(?:[|#][^[\]]{0,300})?\]\]|(?<!\S)@([^\s@]{1,300}\.md)\b/gi;

export interface Link {
  /** A path from the file's folder. */
  target: string;
  title: string;
  start: number;
  end: number;
  /** The link is meant to be followed, wherever it is in the page. */
  isEntry: boolean;
}

function decoded(target: string): string {
  try {
    return decodeURIComponent(target);
  } catch {
    return target;
  }
}

function linksIn(text: string): Link[] {
  return [...text.matchAll(LINK)].flatMap(({ 0: whole, 1: title, 2: file, 3: page, 4: included, index }) => {
    const target = file ? decoded(file) : page ? `${page.trim().replace(/\.md$/i, "")}.md` : included;
    if (!target || /^[a-z][a-z+.-]+:|^\/\//i.test(target)) return [];
    const isEntry = Boolean(included) || (index < 8 && !/\p{L}/u.test(text.slice(0, index)));
    return [{ target, title: title ?? page ?? target, start: index, end: index + whole.length, isEntry }];
  });
}

/** For each statement: all its links in a file that is mostly links, and otherwise one that it starts with. */
function linksToFollow(statements: Statement[]): Link[][] {
  const links = statements.map(({ text }) => linksIn(text));
  const linking = links.filter((each) => each.length > 0).length;
  const isIndex = linking > 1 && 3 * linking > 2 * statements.length;
  return isIndex ? links : links.map((each) => each.filter(({ isEntry }) => isEntry));
}

/** What a statement says apart from its links, with their titles. Undefined when that is nothing. */
function besidesLinks(text: string, links: Link[]): string | undefined {
  const between = [{ end: 0 }, ...links].map(({ end }, index) => text.slice(end, links[index]?.start));
  if (!/\p{L}/u.test(between.join(""))) return undefined;
  return between.map((part, index) => part + (links[index]?.title ?? "")).join("");
}

type Known = Omit<Decision, "text"> & { key: string };

/** What must be known of all the files before any is imported. */
interface Survey {
  pages: Pages;
  dates: Dates;
  decisions: Map<string, Known>;
  /** For a decision's file, the file of the one that replaces it. */
  successors: Map<string, string>;
  exports: Set<string>;
  histories: Map<string, HistoryFormat>;
  faults: Map<string, string>;
}

const isProposal = ({ state }: Pick<Decision, "state">): boolean => /^(?:proposed|draft)$/.test(state ?? "");

function successorsOf(decisions: Map<string, Known>): Map<string, string> {
  const files = new Map<string, string>();
  const nameOf = (file: string, reference: string): string =>
    join(dirname(file), /^\d+$/.test(reference) ? String(Number(reference)) : decoded(reference).toLowerCase());
  for (const file of decisions.keys())
    for (const name of [basename(file), /\d+/.exec(basename(file))?.[0] ?? ""]) files.set(nameOf(file, name), file);
  const successors = new Map<string, string>();
  for (const [file, decision] of decisions) {
    const others = (references: string[]): string[] =>
      references.flatMap((reference) => files.get(nameOf(file, reference)) ?? []).filter((other) => other !== file);
    if (decision.status !== "archived" && !isProposal(decision))
      for (const older of others(decision.supersedes)) if (!successors.has(older)) successors.set(older, file);
    const [newer] = others(decision.supersededBy);
    if (newer) successors.set(file, newer);
  }
  return successors;
}

async function startOf(file: string): Promise<string> {
  for await (const head of piecesOf(file)) return head;
  return "";
}

async function surveyOf(path: string, { dateOrder, notify }: ReadOptions): Promise<Survey> {
  const told = new Set<string>();
  const pages = new Pages(path, (message) => {
    if (!told.has(message) && told.add(message).size <= MOST_NOTICES) notify(message);
  });
  const [dates, decisions] = [new Dates(dateOrder), new Map<string, Known>()];
  const [exports, faults] = [new Set<string>(), new Map<string, string>()];
  const histories = new Map<string, HistoryFormat>();
  let isNamedFile = !pages.isFolder;
  for (const file of pages.files) {
    try {
      const head = await startOf(file);
      const history = historyFormatOf(file, head);
      if (history) histories.set(file, history);
      else if (isReadableExport(head)) exports.add(file);
      if (history || exports.has(file)) continue;
      const page = await pageAt(file);
      const { decision, shared } = page;
      for (const date of [decision?.date, ...TIMES.map((field) => shared.known[field])]) dates.witness(date);
      if (decision) {
        const { text, ...known } = decision;
        decisions.set(file, { ...known, key: fingerprint(`${basename(file)}\n${text}`) });
      } else {
        const links = linksToFollow(page.statements()).flat();
        if (!pages.isFolder) for (const { target } of links) pages.follow(file, target);
      }
    } catch (error) {
      if (isNamedFile || !(error instanceof TenaxError || (error as NodeJS.ErrnoException).syscall)) throw error;
      faults.set(file, messageOf(error));
    }
    isNamedFile = false;
  }
  if (told.size > MOST_NOTICES) notify(`${told.size - MOST_NOTICES} more links or files were not read.`);
  return { pages, dates, decisions, successors: successorsOf(decisions), exports, histories, faults };
}

function* statedIn(file: string, page: Page, { pages, decisions }: Survey): Generator<string> {
  const statements = page.statements();
  const title = stringOf(page.front.title ?? page.front.name).slice(0, 160);
  for (const [index, links] of linksToFollow(statements).entries()) {
    const { context, text } = statements[index] as (typeof statements)[number];
    const files = links
      .map(({ target }) => pages.find(file, target))
      .map((found) => ("file" in found ? found.file : ""));
    // An index of decisions would put the titles of the retired ones among what is current.
    if (files.some((linked) => decisions.has(linked))) continue;
    const said = besidesLinks(
      text,
      links.filter((_, at) => files[at]),
    );
    if (said || !files.some(Boolean))
      yield spelledOut({ context: title && context.length === 0 ? [title] : context, text: said ?? text });
  }
}

function* itemsOf(file: string, page: Page, survey: Survey): Generator<Item> {
  const name = survey.pages.nameOf(file);
  const { known, rest, unfit } = page.shared;
  const item = (position: string, own: Sorted["known"], more: Sorted["rest"] = []): Item => {
    const fields = { known: { at: dayOf(file), ...known, ...own }, rest: [...rest, ...more], unfit };
    fields.rest.push(["file", name]);
    return memoryItem(fields, position, survey.dates);
  };
  const { decision, front } = page;
  const body = page.text.replace(/\r\n?/g, "\n").slice(frontMatterOf(page.text).length).trim();
  if (decision && /(?:^|[-_])template\./i.test(basename(file))) {
    yield { position: name, kind: "memory", skipped: "It is a template." };
  } else if (decision) {
    const successor = survey.successors.get(file);
    const supersededBy = successor && survey.decisions.get(successor)?.key;
    const own = {
      key: survey.decisions.get(file)?.key,
      content: `${isProposal(decision) ? "Proposed, not decided. " : ""}${decision.text}`,
      category: "decision",
      status: supersededBy ? "superseded" : decision.status,
      supersededBy,
      // A later import can then tell that it has been accepted or replaced since.
      updatedAt: new Date(Math.max(statSync(file).mtimeMs, statSync(successor ?? file).mtimeMs)).toISOString(),
      validUntil: survey.dates.read(successor && survey.decisions.get(successor)?.date, name),
    };
    // "Spring 2025" is no reason to leave a decision out.
    const at = survey.dates.read(decision.date, name);
    const more = Object.entries({ ...decision.others, status: decision.state, date: at ? undefined : decision.date });
    yield item(
      name,
      { ...own, at: at ?? dayOf(file) },
      more.filter(([, value]) => value),
    );
  } else if (front.description && NOTE_TYPES.includes(stringOf(front.type)) && body && body.length <= LONGEST_NOTE) {
    const category = front.type === "feedback" ? "preference" : undefined;
    yield item(name, { content: body, abstract: front.description, category }, [["type", front.type]]);
  } else {
    let count = 0;
    for (const content of statedIn(file, page, survey)) yield item(`${name}, statement ${++count}`, { content });
  }
}

export async function openMarkdown(path: string, options: ReadOptions): Promise<ImportSource> {
  const survey = await surveyOf(path, options);
  const { pages, decisions, exports, histories, faults, dates } = survey;
  if (pages.files.size === 0) {
    const fault = "has no Markdown files, and is not the store of a memory tool that Tenax knows.";
    throw new TenaxError("invalid_input", `${path} ${fault} Name a file in it.`);
  }
  async function* items(): AsyncGenerator<Item> {
    for (const file of pages.files) {
      const [fault, history, name] = [faults.get(file), histories.get(file), pages.nameOf(file)];
      if (fault) yield { position: name, kind: "memory", skipped: fault };
      else if (history) yield* history.items(file, name);
      else if (exports.has(file)) yield* readableItems(file, dates, `${name}, `);
      else yield* itemsOf(file, await pageAt(file), survey);
    }
  }
  const isMostly = ({ size }: { size: number }): boolean => 2 * size >= pages.files.size;
  const [history] = isMostly(histories) ? histories.values() : [];
  return { format: history?.format ?? (isMostly(decisions) ? "Decision records" : "Markdown"), items };
}

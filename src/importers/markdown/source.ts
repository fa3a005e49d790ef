// Imports a Markdown file or folder, with the pages that it links to.
import { statSync } from "node:fs";
import { basename, dirname, join, parse } from "node:path";
import { messageOf, TenaxError } from "../../model/errors.ts";
import { fingerprint } from "../../model/ids.ts";
import { dayOf, noteStatements } from "../../providers/files/notes.ts";
import { frontMatterOf, type Statement, spelledOut } from "../../text/markdown/blocks.ts";
import { firstVersionStatementsIn } from "../../text/markdown/first-version.ts";
import { grouped } from "../../util/collections.ts";
import { stringOf } from "../../util/json.ts";
import { type HistoryFormat, historyFormatOf } from "../chats/history.ts";
import { Dates } from "../dates.ts";
import { memoryItem, type Sorted, TIMES } from "../fields.ts";
import { isReadableExport, readableItems } from "../readable.ts";
import type { FirstReading, ImportSource, Item, ReadOptions } from "../source.ts";
import { piecesOf } from "../text.ts";
import {
  type Decision,
  decisionIn,
  isProposal,
  isTemplate,
  mayBeDecision,
  PROPOSAL,
  withPlainSections,
  wordingOf,
} from "./decision.ts";
import { type Page, Pages, type Part, pageAt, titleIn } from "./pages.ts";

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
  /** As 0.1.0 had them, which let a pending decision replace an accepted one. */
  firstSuccessors: Map<string, string>;
  exports: Set<string>;
  histories: Map<string, HistoryFormat>;
  faults: Map<string, string>;
}

function successorsOf(decisions: Map<string, Known>, mayReplace: (decision: Known) => boolean): Map<string, string> {
  const files = new Map<string, string>();
  const nameOf = (file: string, reference: string): string =>
    join(dirname(file), /^\d+$/.test(reference) ? String(Number(reference)) : decoded(reference).toLowerCase());
  for (const file of decisions.keys())
    for (const name of [basename(file), /\d+/.exec(basename(file))?.[0] ?? ""]) files.set(nameOf(file, name), file);
  const successors = new Map<string, string>();
  for (const [file, decision] of decisions) {
    const others = (references: string[]): string[] =>
      references.flatMap((reference) => files.get(nameOf(file, reference)) ?? []).filter((other) => other !== file);
    if (decision.status !== "archived" && mayReplace(decision))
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

function firstDecisionIn(file: string, { text, parts }: Page): Decision | undefined {
  const statements = mayBeDecision(text) ? firstVersionStatementsIn(withPlainSections(text)) : [];
  return decisionIn(noteStatements(file, statements), parts[0].front, parse(file).name);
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
      const { decision, parts } = page;
      dates.witness(decision?.date);
      for (const { shared } of parts) for (const field of TIMES) dates.witness(shared.known[field]);
      if (decision) {
        const { text, ...known } = decision;
        // Made as 0.1.0 made it, so that a record keeps the id that it got then.
        const key = fingerprint(`${basename(file)}\n${firstDecisionIn(file, page)?.text ?? text}`);
        decisions.set(file, { ...known, key });
      } else {
        const links = linksToFollow(parts.flatMap((part) => part.statements())).flat();
        if (!pages.isFolder) for (const { target } of links) pages.follow(file, target);
      }
    } catch (error) {
      if (isNamedFile || !(error instanceof TenaxError || (error as NodeJS.ErrnoException).syscall)) throw error;
      faults.set(file, messageOf(error));
    }
    isNamedFile = false;
  }
  if (told.size > MOST_NOTICES) notify(`${told.size - MOST_NOTICES} more links or files were not read.`);
  return {
    pages,
    dates,
    decisions,
    successors: successorsOf(decisions, ({ wasAccepted }) => wasAccepted),
    firstSuccessors: successorsOf(decisions, (decision) => !isProposal(decision)),
    exports,
    histories,
    faults,
  };
}

interface Stated {
  content: string;
  /** What it has in common with another reading of it: its first line, without its context. */
  start: string;
}

/** Without the links that were followed. */
function* statedIn(file: string, statements: Statement[], { pages, decisions }: Survey): Generator<Stated> {
  for (const [index, links] of linksToFollow(statements).entries()) {
    const { context, text } = statements[index] as Statement;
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
      yield { content: spelledOut({ context, text: said ?? text }), start: text.split("\n", 1)[0] as string };
  }
}

/** The memories that 0.1.0 made of a page's statements. */
function firstReadingOf(file: string, { text, parts: [first] }: Page, survey: Survey): (Stated & FirstReading)[] {
  const title = titleIn(first.front);
  const statements = noteStatements(file, firstVersionStatementsIn(text)).map((statement) =>
    title && statement.context.length === 0 ? { ...statement, context: [title] } : statement,
  );
  const { known } = first.shared;
  const at = survey.dates.read(known.at ?? dayOf(file) ?? known.createdAt, file);
  const place = { at, namespace: known.namespace as string | undefined, file: basename(file) };
  return [...statedIn(file, statements, survey)].map((stated) => ({ ...stated, ...place }));
}

interface Own {
  known: Sorted["known"];
  rest?: Sorted["rest"];
  formerly?: FirstReading;
}

function itemOf(file: string, { shared }: Part, survey: Survey, position: string, own: Own): Item {
  const known = { at: dayOf(file), ...shared.known, ...own.known };
  const rest: Sorted["rest"] = [...shared.rest, ...(own.rest ?? []), ["file", survey.pages.nameOf(file)]];
  return { ...memoryItem({ ...shared, known, rest }, position, survey.dates), formerly: own.formerly };
}

function decisionOf(file: string, page: Page, decision: Decision, survey: Survey): Own {
  const name = survey.pages.nameOf(file);
  const successor = survey.successors.get(file);
  const supersededBy = successor && survey.decisions.get(successor)?.key;
  // "Spring 2025" is no reason to leave a decision out.
  const at = survey.dates.read(decision.date, name);
  const known = {
    key: survey.decisions.get(file)?.key,
    content: wordingOf(decision),
    category: "decision",
    status: supersededBy ? "superseded" : decision.status,
    supersededBy,
    at: at ?? dayOf(file),
    // A later import can then tell that it has been accepted or replaced since.
    updatedAt: new Date(Math.max(statSync(file).mtimeMs, statSync(successor ?? file).mtimeMs)).toISOString(),
    validUntil: survey.dates.read(successor && survey.decisions.get(successor)?.date, name),
  };
  const rest = Object.entries({ ...decision.others, status: decision.state, date: at ? undefined : decision.date });
  const first = firstDecisionIn(file, page);
  const formerly = first && {
    content: wordingOf({ text: first.text, caveat: isProposal(first) ? PROPOSAL : undefined }),
    wasSuperseded: survey.firstSuccessors.has(file),
  };
  return { known, rest: rest.filter(([, value]) => value), formerly };
}

/** Each statement takes the place of the memory that 0.1.0 made of it. What 0.1.0 made besides was misread. */
function* statementItems(file: string, page: Page, survey: Survey): Generator<Item> {
  const name = survey.pages.nameOf(file);
  const stated = page.parts.flatMap((part) =>
    [...statedIn(file, part.statements(), survey)].map((each) => ({ ...each, part })),
  );
  const contents = new Set(stated.map(({ content }) => content));
  const first = new Map(firstReadingOf(file, page, survey).map((each) => [each.content, each]));
  const misread = [...first.values()].filter(({ content }) => !contents.has(content));
  const byStart = grouped(misread.reverse().map((each) => [each.start, each]));
  for (const [index, { content, start, part }] of stated.entries()) {
    const formerly = first.get(content) ?? byStart.get(start)?.pop();
    yield itemOf(file, part, survey, `${name}, statement ${index + 1}`, { known: { content }, formerly });
  }
  for (const left of byStart.values()) for (const each of left) yield { position: name, misread: each };
}

function* itemsOf(file: string, page: Page, survey: Survey): Generator<Item> {
  const name = survey.pages.nameOf(file);
  const { decision, parts } = page;
  const [first] = parts;
  const { description, type } = first.front;
  const body = page.text.replace(/\r\n?/g, "\n").slice(frontMatterOf(page.text).length).trim();
  const isOneNote = parts.length === 1 && description && NOTE_TYPES.includes(stringOf(type));
  if (decision && isTemplate(file)) {
    yield { position: name, kind: "memory", skipped: "It is a template." };
  } else if (decision) {
    const own = decisionOf(file, page, decision, survey);
    yield itemOf(file, first, survey, name, own);
    if (!own.formerly) for (const misread of firstReadingOf(file, page, survey)) yield { position: name, misread };
  } else if (isOneNote && body && body.length <= LONGEST_NOTE) {
    const known = { content: body, abstract: description, category: type === "feedback" ? "preference" : undefined };
    return yield itemOf(file, first, survey, name, { known, rest: [["type", type]] });
  } else yield* statementItems(file, page, survey);
  for (const [omitted, count] of page.omitted) yield { position: name, omitted, count };
}

/** 0.1.0 read a chat history as notes. */
async function* historyItems(file: string, history: HistoryFormat, survey: Survey): AsyncGenerator<Item> {
  const position = survey.pages.nameOf(file);
  yield* history.items(file, position);
  yield { position, misreadFile: basename(file) };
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
      else if (history) yield* historyItems(file, history, survey);
      else if (exports.has(file)) yield* readableItems(file, dates, `${name}, `);
      else yield* itemsOf(file, await pageAt(file), survey);
    }
  }
  const isMostly = ({ size }: { size: number }): boolean => 2 * size >= pages.files.size;
  const [history] = isMostly(histories) ? histories.values() : [];
  return { format: history?.format ?? (isMostly(decisions) ? "Decision records" : "Markdown"), items };
}

// A decision record, in Nygard's form or MADR's. It is one memory, since its parts mislead alone: "Option 2: MongoDB".
import { basename } from "node:path";
import type { MemoryStatus } from "../../model/memory.ts";
import { type Statement, spelledOut } from "../../text/markdown/blocks.ts";
import { shorten } from "../../text/shorten.ts";
import { type Fields, stringOf } from "../../util/json.ts";

export interface Decision {
  text: string;
  /** The first word of its status, as written. */
  state: string | undefined;
  status: MemoryStatus;
  /** What must be said before its text, unless it is simply accepted or retired. */
  caveat: string | undefined;
  /** It is or once was in force, and so can replace another. */
  wasAccepted: boolean;
  date: string | undefined;
  /** What else its head says, such as who decided. */
  others: Record<string, string>;
  /** File names and numbers of other records. */
  supersededBy: string[];
  supersedes: string[];
}

const OUTCOME = /^decision(?: outcome)?$/i;
const STATUS = /^status$/i;
/** The sections in which a record may say "Status: accepted", apart from its head. */
const HEAD = /^(?:metadata|details|)$/i;
/** Lines that follow each other are one paragraph, so several of these can be in one statement. */
const LABEL =
  /(?:^|\s)[*_]{0,2}(status|date|deciders|authors?|owner|tags|technical story|supersedes|supers?[sc]eded[ -]by)[*_]{0,2}:[*_]{0,2}/i;
const FOLLOWED = /^(?:status|date|supers)/;
const NUMERIC_DATE = /^\d{1,4}[-/.]\d\d?[-/.]\d{1,4}(?=[,;]? \D)/;
const STRUCK = /~~[^~]{1,200}~~/g;
const STATUS_BYTES = 200;
const NUMBERING = /^(?:(?:adr|decision)[ -]?)?\d{1,6}(?:[.:]| [-–—]) /i;
const RETIRED =
  /^(?:deprecated|rejected|obsolete|withdrawn|abandoned|retired|declined|denied|cancell?ed|dropped|discarded|reverted|archived)$/;
const ACCEPTED = /^(?:accepted|approved|adopted|agreed|decided|active|current|final|implemented|done|completed?)$/;
const PROPOSED = /^(?:proposed|draft)$/;
const PARTLY = /\bpart(?:ly|ially)\b|\bin part\b/i;
/** What takes back some of an "Accepted" that stands before it. */
const RESERVATION =
  /\b(?:not|but|pending|on hold|conditional\w*|provisional\w*|deprecated|rejected|reverted|withdrawn)\b/i;

export const isTemplate = (file: string): boolean => /(?:^|[-_])template\./i.test(basename(file));
export const isProposal = ({ state }: Pick<Decision, "state">): boolean => PROPOSED.test(state ?? "");
export const PROPOSAL = "Proposed, not decided.";

export const wordingOf = ({ caveat, text }: Pick<Decision, "caveat" | "text">): string =>
  caveat ? `${caveat} ${text}` : text;

/** A status that is not known to mean "accepted" is quoted, and never taken for that. */
function caveatOf(state: string | undefined, statuses: string[]): string | undefined {
  if (!state || RETIRED.test(state)) return undefined;
  if (PROPOSED.test(state)) return PROPOSAL;
  const lines = statuses.map((line) =>
    line
      .replace(STRUCK, "")
      .replace(/\[([^[\]]*)\]\([^()]*\)/g, "$1")
      .trim(),
  );
  const shown = ACCEPTED.test(state) ? lines.find((line) => PARTLY.test(line) || RESERVATION.test(line)) : lines[0];
  return shown && `Status: ${shorten(shown, STATUS_BYTES).replace(/\.$/, "")}.`;
}

export const mayBeDecision = (markdown: string): boolean =>
  /^(?:#{1,6}\s{1,4}(?:\d\d?\. )?)?\*{0,2}decision\b/im.test(markdown);

/** "## 2. Decision" loses its number, and "## Status: accepted" becomes a heading with something under it. */
export function withPlainSections(markdown: string): string {
  return markdown.replace(/^(#{2,6} )\d\d?\. /gm, "$1").replace(/^(#{2,6} (?:status|date)):[ \t]*(?=\S)/gim, "$1\n\n");
}

/** What a phrase such as "by [ADR 5](0005-use-x.md)" or "ADR-0005" names. */
function referencesIn(phrase: string): string[] {
  const files = phrase.match(/[^\s()[\]<>/\\]{1,200}\.(?:md|markdown)\b/gi);
  return files ?? /^\D{0,20}(\d{1,6})\b(?!-\d)/.exec(phrase)?.slice(1) ?? [];
}

function following(verb: RegExp, lines: string[]): string[] {
  return lines.flatMap((line) => {
    const phrase = line.slice(0, 2000).split(verb)[1];
    return phrase ? referencesIn(phrase.split(/\b(?:supers?[sc]ede[sd]|amend|relate)/i, 1)[0] ?? "") : [];
  });
}

/** "Status: accepted", from a line, a row of a table or a section of that name. */
function factsIn({ context, text }: Statement, depth: number): [string, string][] {
  const section = context.slice(depth, depth + 2).find((label) => /^(?:status|date)$/i.test(label));
  const isInHead = HEAD.test(context[depth] ?? "");
  const isOwnSection = section && (isInHead || section === context[depth]);
  if (!isInHead && !isOwnSection) return [];
  const [before = "", ...parts] = text.replace(/^[^:;]{0,30}: (status|date); [^:;]{0,30}:/i, "$1:").split(LABEL);
  const facts = parts.flatMap((value, index): [string, string][] =>
    index % 2 === 1 ? [[parts[index - 1]?.toLowerCase() ?? "", value.trim().replace(/;$/, "")]] : [],
  );
  // "Accepted" above a list is that list's label.
  const labels = section ? context.slice(context.indexOf(section, depth) + 1) : [];
  if (isOwnSection) return [[section.toLowerCase(), [...labels, before].join(" ").trim()], ...facts];
  if (!before.trim() || facts.length === 0) return facts;
  const [, name, value = ""] = /^([^:]{1,30}): (.*)$/.exec(before) ?? [];
  return name ? [[name.toLowerCase(), value], ...facts] : [];
}

/** Undefined for any other document, such as notes that have several decisions in them. */
export function decisionIn(statements: Statement[], front: Fields, name: string): Decision | undefined {
  const outcome = statements.find(({ context }) => context.slice(0, 2).some((label) => OUTCOME.test(label)));
  if (!outcome) return undefined;
  const depth = OUTCOME.test(outcome.context[0] ?? "") ? 0 : 1;
  const heading = outcome.context.slice(0, depth)[0];
  if (heading && statements.some(({ context }) => context.length > 0 && context[0] !== heading)) return undefined;
  const stated = statements.flatMap((statement) => factsIn(statement, depth));
  const facts = [
    ...Object.entries(front).map(([key, value]): [string, string] => [key.toLowerCase(), String(value ?? "")]),
    ...stated,
  ];
  const valuesOf = (key: RegExp): string[] =>
    facts.filter(([each, value]) => key.test(each) && value).map(([, value]) => value);
  const statuses = valuesOf(STATUS);
  // A line above the list that has the status makes that list look like a section.
  const stray = statements.map(({ text }) => /^status: (.+)/i.exec(text)?.[1]).find(Boolean);
  if (statuses.length === 0 && stray) statuses.push(stray);
  if (statuses.length === 0 && !statements.some(({ context }) => /^context\b/i.test(context[depth] ?? "")))
    return undefined;

  const sections = new Map<string, string[]>([[outcome.context[depth] as string, []]]);
  for (const statement of statements) {
    const [section = "", ...context] = statement.context.slice(depth);
    if (!sections.has(section)) sections.set(section, []);
    if (factsIn(statement, depth).length === 0) sections.get(section)?.push(spelledOut({ ...statement, context }));
  }
  const named = heading ?? (stringOf(front.title) || name.replace(/^\d+-/, "").replaceAll("-", " "));
  const title = named.replace(NUMBERING, "");
  const parts = [...sections].flatMap(([section, lines], index) => {
    const label = index === 0 ? title : section;
    return lines.length > 0 ? [`${label && `${label}: `}${lines.join("\n")}`] : [];
  });

  const state = /\p{L}+/u.exec(statuses[0]?.replace(STRUCK, "") ?? "")?.[0].toLowerCase();
  const [date] = valuesOf(/^(?:date|created)$/);
  const replaced = valuesOf(/^supers?[sc]eded[ _-]?by$/).filter((value) => !/^(?:n\/a|none|nothing|\W*)$/i.test(value));
  const wholly = statuses.filter((line) => !PARTLY.test(line));
  const isSuperseded = replaced.length > 0 || wholly.some((line) => /\b(?:supers?[sc]eded|replaced by)\b/i.test(line));
  return {
    text: parts.join("\n\n"),
    state,
    status: isSuperseded ? "superseded" : RETIRED.test(state ?? "") ? "archived" : "active",
    caveat: isSuperseded ? undefined : caveatOf(state, statuses),
    wasAccepted: isSuperseded || !state || ACCEPTED.test(state) || PARTLY.test(statuses[0] ?? ""),
    date: NUMERIC_DATE.exec(date ?? "")?.[0] ?? date,
    others: Object.fromEntries(stated.filter(([key]) => !FOLLOWED.test(key))),
    supersededBy: [
      ...replaced.flatMap(referencesIn),
      ...following(/\b(?:supers?[sc]eded|replaced)\b.{0,20}?\bby\b/i, wholly),
    ],
    supersedes: [...valuesOf(/^supersedes$/).flatMap(referencesIn), ...following(/\bsupers?[sc]edes\b/i, wholly)],
  };
}

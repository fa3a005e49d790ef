// Drafts a session's handoff from its exchanges. An exchange is a message of the user's and all that the agent does
// until the next one. What counts as work is decided by actions, length and layout, so that any language is read alike.
import type { Exchange, SessionState } from "../../model/capture.ts";
import { FILES_CHANGED } from "../../model/session.ts";
import { oneLine, sentencesOf, shorten } from "../../text/shorten.ts";

/** Sizes are in UTF-8 bytes, which vary less between scripts than counts of words or characters do. */
const BYTES = {
  /** "Go on", "继续". Even when work follows, this does not say what the work was. */
  nudge: 12,
  /** "Gotta run, tmrw". It says nothing unless the agent acts on it. */
  brief: 24,
  /** "See you tomorrow! We can pick it up from here." */
  briefReply: 80,
  /** A reply that is work in itself, such as a review or a plan. After a full request a shorter one is enough. */
  longReply: 600,
  fullRequest: 48,
  fullReply: 200,
  request: 400,
  earlierRequest: 160,
  result: 800,
  earlierResult: 300,
  aside: 300,
  todo: 160,
};
const CLOSING_SHARE = 0.6;
const MAX_EARLIER = 3;
const MAX_ASIDES = 4;
const MAX_TODOS = 8;

const sizeOf = (text = ""): number => Buffer.byteLength(text);
const asksQuestion = (reply = ""): boolean => /[?？؟][^\p{L}\p{N}]{0,8}$/u.test(reply);

// The gist of a reply

const CODE_BLOCK = /^ *```.*\n([\s\S]*?)(?:^ *```.*$|$(?![\s\S]))/gm;
const LINK = /\[([^[\]]{1,200})\]\([^()]{1,300}\)/g;
const STARTS_BLOCK = /^(?:[-*•#|>`]|\d+[.)])/;
const UNCHECKED = /^(?:[-*]|\d+\.) \[ \] (.+)/;
/** Shorter than this, a line that ends in a colon is a heading. */
const ANNOUNCEMENT_BYTES = 40;

/** Without emphasis, link targets, rules and code blocks. A block of one line is usually a command, and stays. */
function linesOf(reply: string): string[] {
  return reply
    .replace(CODE_BLOCK, (_, code: string) => (code.trim().includes("\n") ? "`…`" : `\`${code.trim()}\``))
    .split("\n")
    .map((line) => oneLine(line.replaceAll("**", "").replace(LINK, "$1")))
    .filter((line) => /[\p{L}\p{N}…]/u.test(line));
}

/** Some hosts join all of a turn's messages. One that announces a tool call ends in a colon that introduces nothing. */
function finalMessageOf(lines: string[]): string[] {
  const announces = (line: string, index: number): boolean =>
    /[:：]$/.test(line) &&
    sizeOf(line) > ANNOUNCEMENT_BYTES &&
    !STARTS_BLOCK.test(line) &&
    !STARTS_BLOCK.test(lines[index + 1] ?? "-");
  return lines.slice(lines.findLastIndex(announces) + 1);
}

/** The number of a list's item is no sentence of its own. */
function piecesOf(lines: string[]): string[] {
  return lines.flatMap((line) => {
    const [first = "", ...rest] = sentencesOf(line);
    return /^\d+\.$/.test(first) ? [`${first} ${rest[0] ?? ""}`, ...rest.slice(1)] : [first, ...rest];
  });
}

/** As many of the first pieces as fit. */
function fitting(pieces: string[], bytes: number): string[] {
  let left = bytes;
  const over = pieces.findIndex((piece) => {
    left -= sizeOf(piece) + 1;
    return left < 0;
  });
  return over < 0 ? pieces : pieces.slice(0, over);
}

const lastFitting = (pieces: string[], bytes: number): string[] => fitting(pieces.toReversed(), bytes).reverse();

/**
 * One sentence to a line. A reply starts with what was done, and ends with what is left or has to be decided, so a
 * long one loses its middle.
 */
function gistOf(lines: string[]): string {
  const fits = (some: string[], bytes: number): boolean => sizeOf(some.join(" ")) <= bytes;
  const final = finalMessageOf(lines);
  const chosen = fits(lines, BYTES.result) || fits(final, BYTES.fullReply) ? lines : final;
  const pieces = piecesOf(chosen.map((line) => line.replace(/^#+ /, "")));
  if (fits(pieces, BYTES.result)) return pieces.join("\n");
  const end = lastFitting(pieces, CLOSING_SHARE * BYTES.result);
  const room = BYTES.result - sizeOf(end.join(" "));
  const start = fitting(pieces, room);
  return [...(start.length > 0 ? [...start, "…"] : [shorten(pieces[0] ?? "", room)]), ...end].join("\n");
}

/** The open items of the last checklist. */
function uncheckedIn(lines: string[]): string[] {
  const isItem = (line: string): boolean => /^(?:[-*]|\d+\.) \[.\] /.test(line);
  const last = lines.findLastIndex(isItem);
  const before = lines.slice(0, last + 1).findLastIndex((line) => !isItem(line) && !line.startsWith("#"));
  return lines.slice(before + 1, last + 1).flatMap((line) => UNCHECKED.exec(line)?.[1] ?? []);
}

// Following the exchanges

function isWork({ text, acted, replyBytes = 0 }: Exchange): boolean {
  return Boolean(acted) || replyBytes >= (sizeOf(text) > BYTES.fullRequest ? BYTES.fullReply : BYTES.longReply);
}

/** Files the current exchange: as the latest work, as an aside after it, or not at all. */
function closeExchange(state: SessionState): void {
  const { exchange, request, reply, earlier = [], asides = [] } = state;
  if (!exchange) return;
  state.exchange = undefined;
  const { text, agreedTo, acted } = exchange;
  const saysEnough = sizeOf(text) > (acted ? BYTES.nudge : BYTES.brief);
  // A session that has only had a quick question hands that over.
  const isFirst = !request && text !== undefined && (saysEnough || exchange.reply === undefined);
  if (isWork(exchange) || isFirst) {
    const asked = (saysEnough || !request ? text : undefined) ?? agreedTo ?? request;
    const isSame = (each: Pick<SessionState, "request">): boolean => each.request === request;
    if (request ?? reply)
      state.earlier = [...earlier.filter((each) => !isSame(each)), { request, reply }].slice(-MAX_EARLIER);
    Object.assign(state, { request: asked, reply: exchange.reply, unchecked: exchange.unchecked, asides: [] });
    state.goal ??= asked;
    return;
  }
  const said = [
    saysEnough && exchange.reply !== undefined && `Then the user said: ${shorten(text ?? "", BYTES.aside)}`,
    sizeOf(exchange.reply) > BYTES.briefReply && `Then the agent said: ${oneLine(exchange.reply ?? "")}`,
  ];
  state.asides = [...asides, ...said.filter((line) => line !== false)].slice(-MAX_ASIDES);
}

/** `text` is undefined for a message that is known to be only a follow-up. */
export function noteUserMessage(state: SessionState, text: string | undefined): void {
  const previous = state.exchange;
  const wasAsked = asksQuestion(previous?.reply);
  const isFollowUp = text === undefined || (wasAsked && sizeOf(text) <= BYTES.brief);
  if (isFollowUp && previous && !state.answered) return;
  closeExchange(state);
  // The agent asked before it began, so the work that follows belongs to the message before this one.
  const agreedTo = wasAsked && previous && !isWork(previous) ? (previous.text ?? previous.agreedTo) : undefined;
  state.exchange = isFollowUp ? { agreedTo } : { text: shorten(oneLine(text), BYTES.request) };
  if (!isFollowUp) state.answered = false;
}

/** The agent has edited a file or run a command. */
export function noteAction(state: SessionState): void {
  state.exchange = { ...state.exchange, acted: true };
  state.answered = false;
}

export function noteReply(state: SessionState, content: string): void {
  const lines = linesOf(content);
  const unchecked = uncheckedIn(lines)
    .slice(0, MAX_TODOS)
    .map((item) => shorten(item, BYTES.todo));
  const reply = gistOf(lines);
  state.exchange = { ...state.exchange, reply, replyBytes: sizeOf(content), unchecked };
  state.answered = true;
}

// The handoff

export interface DraftedHandoff {
  intent: string | null;
  summary: string | null;
  workingState: string | null;
}

/** The state as it would be if the session ended now. */
function settled(state: SessionState): SessionState {
  const copy = { ...state };
  closeExchange(copy);
  return copy;
}

/** The gist of the agent's latest reply that was about work. It often says in prose what remains. */
export function lastResultOf(state: SessionState): string | undefined {
  const { reply, earlier } = settled(state);
  const latest = reply ?? earlier?.at(-1)?.reply;
  return latest && oneLine(latest);
}

/** Failures that were not fixed, and the tasks that the agent has listed and not finished. */
export function openWorkOf(state: SessionState): string[] {
  const { failures, todos, tasks = [], unchecked = [] } = settled(state);
  const listed = [...todos, ...tasks.flatMap(({ subject, isOpen }) => (isOpen ? subject : []))];
  return [
    ...failures.map(({ command, error }) => `Still failing: \`${command}\`${error && ` (${error})`}`),
    ...(listed.length > 0 ? listed : unchecked).slice(0, MAX_TODOS).map((todo) => `To do: ${todo}`),
  ];
}

/** A session in which nothing was asked or changed leaves none, so that it does not hide the one before. */
export function handoffOf(state: SessionState): DraftedHandoff {
  const { goal, request, reply, answered, files, earlier = [], asides = [] } = settled(state);
  if (!goal && files.length === 0) return { intent: null, summary: null, workingState: null };
  const unanswered = answered ? undefined : (state.exchange?.text ?? request);
  const requests = earlier.flatMap((each) =>
    each.request === goal || each.request === request ? [] : (each.request ?? []),
  );
  // A small last step leaves room for the end of the result before it, which may say what remains.
  const before = sizeOf(reply) < BYTES.earlierResult ? earlier.at(-1)?.reply : undefined;
  const resultBefore = before !== reply && lastFitting(before?.split("\n") ?? [], BYTES.earlierResult).join(" ");
  const lines = (all: (string | false | undefined)[]): string | null => all.filter(Boolean).join("\n") || null;
  return {
    intent: goal ?? null,
    summary: lines([
      ...requests.map((text) => `Earlier request: ${shorten(text, BYTES.earlierRequest)}`),
      resultBefore && `Earlier result: ${resultBefore}`,
      request !== goal && request !== unanswered && `Last request: ${request}`,
      reply && `Last result: ${oneLine(reply)}`,
      ...asides,
      files.length > 0 && FILES_CHANGED + files.join(", "),
    ]),
    workingState: lines([unanswered && `Not answered yet: ${unanswered}`, ...openWorkOf(state)]),
  };
}

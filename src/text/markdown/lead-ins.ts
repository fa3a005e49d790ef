// Decides whether a paragraph governs what follows it. A bullet that loses its "Don't" says the opposite.
import { label, leadsIn, tidy } from "./blocks.ts";

export interface LeadIn {
  label: string;
  style: "emphasis" | "colon" | "plain";
  /** It says nothing by itself. */
  isOnlyLabel: boolean;
}

/** The most that `label` gives, at four bytes a character. */
const LABEL_BYTES = 640;
const EMPHASISED = /^(?:\*{1,3}([^*]{1,160})\*{1,3}|_{1,3}([^_]{1,160})_{1,3})[:：]?$/;
const NEGATION =
  /\b(?:no|not|never|none|cannot|avoid\w*|forbid\w*|prohibit\w*|disallow\w*|ban(?:ned)?|deprecated|obsolete|outdated|rejected|wrong|bad|mistakes?|anti-?patterns?|stop(?:ped)?)\b|n['’]ts?\b|[❌🚫⛔]/iu;
const APPROVAL = /\b(?:do|dos|always|allowed|good|prefer\w*|instead|recommended)\b|✅/iu;
const POINTS_AHEAD = /\b(?:following|follows|these|below)\b/i;
/** An include, a link, an image, tags, or a field with its value. */
const NO_LABEL = /^(?:[@[!#]|https?:)|: /;
const ITEM = /^\s*(?:[-*+]|\d{1,9}[.)])\s/;

const wordsIn = (text: string): number => text.split(" ").length;

/** A long text is cut down to its last sentence and those that negate, since its start says least about what follows. */
function gistOf(text: string): string {
  if (!label(text).endsWith("…")) return label(text);
  const sentences = text.split(/(?<=[.!?])\s+|(?<=[。！？])/);
  const kept = sentences.filter((sentence, index) => index === sentences.length - 1 || NEGATION.test(sentence));
  const gist = kept.join(" ").replace(/[:：.]$/, "");
  if (Buffer.byteLength(gist) <= LABEL_BYTES) return gist;
  const letters = [...gist];
  return `${letters.slice(0, 79).join("")}…${letters.slice(-80).join("")}`;
}

/** For a bullet that has others under it. */
export function parentLabel(text: string): string {
  return leadsIn(text) || NEGATION.test(text) ? gistOf(text) : label(text);
}

/** `next` is "items" for a list, a table or code. */
export function leadInOf(paragraph: string, next: "items" | "prose"): LeadIn | undefined {
  const [text, lines] = [tidy(paragraph), paragraph.trim().split("\n")];
  const emphasised = EMPHASISED.exec(lines.at(-1)?.trim() ?? "")
    ?.slice(1)
    .find(Boolean);
  const isSentence = /[.?。？]$/.test(emphasised ?? text) || (/[!！]$/.test(emphasised ?? text) && wordsIn(text) > 2);
  if (emphasised) {
    const isName = leadsIn(text) || leadsIn(emphasised) || (!isSentence && wordsIn(emphasised) <= 3);
    if (!isName && next === "prose") return undefined;
    return { label: label(tidy(emphasised)), style: "emphasis", isOnlyLabel: isName && lines.length === 1 };
  }
  if (leadsIn(text)) return { label: gistOf(text), style: "colon", isOnlyLabel: !label(text).endsWith("…") };
  const isName = !isSentence && !NO_LABEL.test(text);
  if (next === "prose" || !(isName || NEGATION.test(text) || POINTS_AHEAD.test(text))) return undefined;
  return { label: gistOf(text), style: "plain", isOnlyLabel: isName && wordsIn(text) <= 2 && label(text) === text };
}

/**
 * The lead-ins in force once this one is read. One that follows another directly is under it. After a list it takes the
 * place of the last in its style, and "Do" is never under "Don't".
 */
export function stacked(open: readonly LeadIn[], leadIn: LeadIn, followsLeadIn: boolean): LeadIn[] {
  const judges = ({ label }: LeadIn): boolean => NEGATION.test(label) || APPROVAL.test(label);
  const sibling = open.findLastIndex(({ style }) => style === leadIn.style);
  const outer = followsLeadIn ? open : open.slice(0, Math.max(sibling, 0));
  return [...outer.filter((each) => !(judges(each) && judges(leadIn))).slice(-2), leadIn];
}

/** To CommonMark, a label between two bullets with no blank line above it is the end of the first. */
export function isLabelBetweenItems(previous: string, line: string, next: string): boolean {
  if (!ITEM.test(next) || /^\s/.test(next) || ITEM.test(line) || !/^\S/.test(line)) return false;
  if (!ITEM.test(previous) && !/^\s+\S/.test(previous)) return false;
  const text = line.trim();
  const isShort = wordsIn(text) <= 3 && !/^\p{Ll}|[.,;)]$/u.test(text);
  return EMPHASISED.test(text) || (leadsIn(tidy(text)) && !/^\p{Ll}/u.test(text)) || isShort;
}

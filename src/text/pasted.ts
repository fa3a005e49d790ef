// Splits a user's message into the person's own words and the material that they pasted or quoted.
// Layout decides wherever it can, since it is the same in every language. Words only decide whether a line introduces
// material, and where the person resumes after it.
import { once } from "../util/lazy.ts";

export interface Span {
  kind: "own" | "pasted";
  /** Offsets into the message. Spans alternate in kind and cover all of it. */
  start: number;
  end: number;
}

type Range = [start: number, end: number];

interface Line {
  /** Without trailing space. What is fenced or quoted has been overwritten with `MASK`. */
  text: string;
  start: number;
  end: number;
}

type Paragraph = [Line, ...Line[]];

const MASK = "\uFFFC";
const LONGEST_LINE = 4000;
const LONGEST_LEAD_IN = 400;
/** Few people type more than this without once speaking of themselves. */
const LONGEST_UNSIGNED = 1500;

/** Whole words, set apart by spaces; `_` is a space inside a phrase. Chinese and Japanese have no word boundaries. */
function words(list: TemplateStringsArray): string {
  const any = String.raw(list).trim().split(/\s+/).join("|").replaceAll("_", " ");
  return `(?<![a-zà-ÿа-я-])(?:${any})(?![a-zà-ÿа-я-])`;
}

const pattern = (...choices: string[]): RegExp => new RegExp(choices.join("|"), "i");

// Layout

const FENCED = /(```|~~~|""").*?(?:\1|$)/gs;
const TAGGED = /^<([a-z]{1,20})>$.{0,4000}?^<\/\1>/gms;
/** A quotation of a sentence or more. A shorter one names something, such as an error. */
const QUOTED =
  /["“„«「](?=[^"“”»」]{90}|[^"“”»」]{0,90}(?:[.!?]\s|[。！？]|[^\s.]\s\S{1,30}\s\S{1,30}[.!?]["“”»]))(?<![!-~].)[^"“”»」]{1,4000}["“”»」]/g;

const MACHINE_LINE = new RegExp(
  [
    /^\s*(?:[>$➜❯#{}<@^|\]✓✔✗✖×⚠●\u2500-\u257f\ue000-\uf8ff]|\/\/|\/\*|\*\/|--|\+\+\+)|^\+|^PS \w:\\/,
    /^(?:\t| {4})(?!\s*(?:[-*]|\d+[.)]) )|[{};]$|^\s*"[^"]*":/,
    /^\s*(?:import|from|const|def|class|function|return|export)\b.*[=(]/,
    /^\s*\[?\d{1,4}[-:/]\d\d[-:/]\d\d|^\s*\[[\w :.#-]{1,30}\](?: |$)|^\S+:\d+[: ]|\d% \(\d/,
    /^\s*at \S+ ?[(:]|^\s*File "|^E {2}|^Traceback|^\s*[\w.]*(?:Error|Exception|Warning)\b[:[]/,
    /\b(?:WARN(?:ING)?|ERR(?:OR)?|INFO|DEBUG|FATAL|FAIL(?:ED)?|PASS)\b[:!\] ]|^npm (?:warn|error|notice)/,
    /^\s*(?:error|warning|fatal|hint|remote|usage|panic|help)(?:\[\w+\]| \w+\d)?: /,
  ]
    .map(({ source }) => source)
    .join("|"),
);
const LIST_ITEM = /^\s*(?:[-*•]|\d+[.)]) /;
const NUMBERED = /^\d+[.)] /;
/** "----- Forwarded message -----" */
const BANNER = once(() => /^-{3,} ?\p{L}[\p{L} ]{1,40}-{3,}$/u);
const HEADING = /^(?:#{1,6} \S.{0,80}|\*\*[^*]{2,60}\*\*:?)$/;
const RULER = /^(?:-{3,}|={3,}|_{3,})(?:.{1,40}[-=_]{3})?$/;
const LABELLED = once(
  () => /^(?:\*\*)?(\p{L}[\p{L}\d.@_'-]{0,24}(?: [\p{L}\d().'-]{1,20}){0,2}) ?(?:\*\*)?[:：](?:\*\*)? ?(\S.*)$/u,
);
const ADDRESS = /\w@[\w-]+\.\w/;
const CLOCK = String.raw`\d{1,2}:\d\d(?::\d\d)?(?: ?[AaPp][Mm])?`;
/** "[10:32] ana: …", "3/4/26, 10:32 - Ana: …", "Ana (10:32): …" and "<ana> …". */
const TIMED_SPEAKER = once(
  () =>
    new RegExp(
      String.raw`^\[?[\d/., -]{0,12}${CLOCK}\]?[ -]{1,3}[^:]{1,30}: |^\p{L}[\p{L} .]{0,30} [[(]${CLOCK}[\])]:? \S|^<\w{2,20}> \S`,
      "u",
    ),
);
/** "Ana Silva  10:32 AM", above what she wrote. */
const BYLINE = once(
  () =>
    new RegExp(
      String.raw`^\p{L}[\p{L}.'-]{0,20}(?: \p{Lu}[\p{L}.'-]{0,20}){0,2}(?: {1,3}| [—–-] [\p{L}\d/ ,]{0,24})\[?${CLOCK}\]?$`,
      "u",
    ),
);
const SALUTATION = once(() => /^\p{Lu}[\p{L}.]{1,15}(?: [\p{L}.]{1,20}){1,3},$/u);
const SIGNATURE = once(
  () => /^\p{L}[\p{L} ]{1,30}[,!]\n\p{Lu}[\p{L}. ]{1,30}(?:\n|$)|^-- ?\n|^[-–—] ?\p{Lu}\p{L}{1,20}$/u,
);
const NON_LATIN = once(
  () =>
    /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Cyrl}\p{sc=Arab}\p{sc=Hebr}\p{sc=Deva}\p{sc=Thai}]/u,
);

// Words

/** Texts that exist outside the repository, so that the agent can only see one if it is pasted. */
const PROSE = words`
  prompts? persona e-?mails? mail letter sentences? paragraphs? essay draft tweet post bio announcement newsletter
  (?<!(?:error|commit|log)_)messages? (?:bug_)?report ticket complaint transcript chat conversation thread poem story
  speech abstract blurb wording excerpt passage text testimonial instructions
  satz absatz nachricht fehlerbericht texte phrase courriel texto frase correo mensaje mensagem testo messaggio
  текст письмо промпт сообщение 提示词 邮件 句话 句子 段话 文本 聊天记录 プロンプト メール 文章`;
/** Texts that may as well be in the repository. */
const DOCUMENT = words`
  readme docs? documentation page article blog issue comment review snippet spec guide
  file licen[sc]e changelog answer reply response copy contributing terms policy template message`;
const OUTPUT = words`logs? output error trace`;
/** What is only ever done to a text. */
const REWORDS = words`
  translat(?:e|ion) proofread summari[sz]e tl;?dr rephrase reword paraphrase (?:fix|check|correct)_(?:the|my)_(?:grammar|spelling)
  (?:grammar|spell)[-_]?check how_(?:do|would)_(?:i|you)_say
  übersetze?n? traduis traduire tradu[cz][ea] traduci résume переведи 翻译 润色 总结 翻訳 要約`;
const WORKS_ON = words`
  improve make(?=_(?:my|this|our)_) rewrite edit polish shorten tighten review critique rate simplify clean_up tidy optimi[sz]e refine triage
  classify analy[sz]e reply respond answer feedback thoughts think wrong better shorter clearer friendlier sound suggestions ideas
  verbessere? überarbeite améliore[rz]? corrige mejora melhor[ea] migliora улучши 优化 改进 修改 改善`;
const POINTS = words`
  this these following below here(?:['’]?s|_is|_are) attached got received
  dies\w{0,2} folgende\w? hier ce cette voici suivante? est[ae] siguiente aquí quest[oa] этот это вот 这 下面 以下 この 次の`;
const REPORTS = words`
  says? said told_(?:me|us) gave_me suggest(?:s|ed) reads wrote writes sent(?:_me|_us)? pasted? pasting copied prints
  forwarded posted filed replied complained schrieb schreibt écrit escribió escreveu scritto пишет 写道`;
const THIRD_PARTY = words`users? customers? clients? testers? reporter vendor recruiter someone somebody`;
const RULES = words`
  rules? conventions? preferences? guidelines standards decisions? decided agreed remember keep_in_mind from_now_on
  going_forward follow(?:_these|_this)? regeln règles reglas regras regole правила запомни 规则 记住 ルール`;

const FUNCTION_WORD = words`
  for of to from in on with that which i we you so and but is are it a bit please pls below better worse shorter clearer
  more less ok good sounds? bitte pour para`;

const REPORTED = pattern(`(?:${REPORTS}|${REWORDS})[^:.]{0,50}$`);
const SHOWS_TEXT = pattern(
  `(?:${POINTS}|${words`(?<!(?:decision|update|outcome|takeaway)s?_)from found see read`})[^:.]{0,30}(?:${PROSE}|${DOCUMENT}|${OUTPUT})[^:.]{0,50}$`,
  `^(?:\\S+ ){0,3}(?:${PROSE}|${DOCUMENT}|${OUTPUT})(?:\\.md)?$`,
);
const POINTS_AT_TEXT = pattern(
  `${POINTS} ?(?:[^\\s,.]+ ){0,3}${PROSE}`,
  `${words`following here(?:['’]?s|_is|_are) below_(?:is|are)`} (?:\\S+ ){0,3}${DOCUMENT}`,
  `(?:${PROSE}|${DOCUMENT}) below`,
  `${THIRD_PARTY} (?:\\S+ ){0,2}(?:${REPORTS}|reported|reports)(?: this| the following|$)`,
  `${PROSE} from (?:\\S+ ){0,2}${THIRD_PARTY}`,
  `${REPORTS} (?:\\S+ )?(?:this|the following)[.!]?$`,
);
const POINTS_AT_DOCUMENT = pattern(`${POINTS} (?:\\S+ )?${DOCUMENT}`);
/** "Translate into French" and "make this more polite" lack their object, which must then follow. */
const LACKS_OBJECT = pattern(
  `${REWORDS}(?: (?:this|these|it|that|the following|please|pls|for me|bitte|das|ceci|esto))*(?:[.?!,]|$| (?:to|into|in|ins|auf|en|al|para|на) )`,
  `${WORKS_ON} (?:to |of |about |on )?(?:this|the following)(?: please| for me)?[.?!]?$`,
  `make (?:this|it) (?:sound |more |less )+(?:polite|formal|friendly|professional|casual|natural|concise|rude)`,
);
/** "This from QA", "these into a table" and "input like" point at something that has yet to come. */
const POINTS_AHEAD = pattern(
  `${words`got received this_is`} (?:this|these) from `,
  `${words`turn rewrite reword rephrase polish shorten`} (?:this|these) (?:into |(?:\\S+ )?(?:for|so) )`,
  `${words`like such_as as_follows`}$(?<!(?:i|you|we|would|['’]d) like)`,
);
const IN_LANGUAGE = /\b(?:(?:this|these) (?:in|to)|^Into) [A-Z][a-z]+(?:ish|ese|an|ch|ic|ai|di|ek|ew)\b/;
/** As the head of its phrase: "the prompt for our bot", but not "the prompt builder". */
const NAMES_PROSE = pattern(`${PROSE}(?! (?!${FUNCTION_WORD})[a-z])`);
/** A label that frames what the person goes on to say. */
const FRAMES = pattern(
  `^${words`before after when(?:ever)? while if for in important warning careful reminder update`}`,
  `${words`things? notes? context background fyi btw also`}:$`,
);
const ASKS_FOR_WORK = pattern(WORKS_ON, REWORDS);
const ADOPTS = pattern(RULES);
const POINTS_BACK = pattern(`^\\^`, words`(?:the|text|prompt|message|e-?mail)_above oben ci-dessus 上面 以上`);
const OPENS_PROMPT = pattern(
  `^(?:you are|you['’]re|act as) (?:an?|the) .{0,60}${words`assistant (?:chat)?bot agent expert tutor`}`,
);
const MAIL_HEADER = pattern(
  `^${words`from to cc subject sent von betreff objet asunto assunto oggetto тема 主题 件名`}`,
);
const FORM_FIELD = pattern(
  `^[#* ]{0,8}${words`steps_to_reproduce to_reproduce describe_the_bug (?:expected|actual)_(?:behaviou?r|results?) reported_by reporter`}`,
);
const ROLE = pattern(`^${words`user assistant human ai bot system customer agent support me interviewer`}$`);
const GREETING = pattern(
  `^${words`hi hello hey dear good hallo liebe[r]? sehr bonjour chère? hola estimad[oa] olá ciao`}`,
);
const AGENT = pattern(words`claude codex gemini copilot gpt there again`);
const CONVERSES = pattern(words`i you me my your ok yes yeah sure thanks lol`, "[?？]");
const OWN_VOICE = pattern(words`i we our my me let['’]?s pls btw decided agreed decision from_now_on`);
const RESUMES = pattern(
  `^(?:\\^|${words`anyway btw by_the_way also so ok fyi ps unrelated separately and_remember (?:can|could)_you`})`,
);
const CONTINUES = pattern(`^${words`(?:and|but|so|now|also),?_(?:i|we)`}`);
const POSTSCRIPT = /^p\.?s\b/i;
const QUESTION = /[?？]$/;

const textOf = (paragraph: Paragraph): string => paragraph.map(({ text }) => text).join("\n");
const rangeOf = (first: Line, last = first): Range => [first.start, last.end];
const lastOf = (paragraph: Paragraph): Line => paragraph.at(-1) as Line;
const isMachine = ({ text }: Line): boolean => {
  const shown = text.replace(/\uFFFC+/g, MASK);
  return shown.length > LONGEST_LINE || MACHINE_LINE.test(shown);
};
const isEnclosed = ({ text }: Line): boolean => text.trimStart().startsWith(MASK);

function paragraphsOf(message: string): Paragraph[] {
  const paragraphs: Paragraph[] = [];
  let current: Paragraph | undefined;
  let start = 0;
  for (const raw of message.split("\n")) {
    const line = { text: raw.trimEnd(), start, end: start + raw.length };
    start = line.end + 1;
    if (line.text === "") current = undefined;
    else if (current) current.push(line);
    else {
      current = [line];
      paragraphs.push(current);
    }
  }
  return paragraphs;
}

/** The lines of a chat log: they carry a time or a role, or their speakers take turns. */
function chatLines(paragraphs: readonly Paragraph[]): Set<Line> {
  const lines = paragraphs.flat().filter(({ text }) => text.length <= LONGEST_LINE);
  const labelled = lines.flatMap((line) => {
    const [, label, said = ""] = LABELLED().exec(line.text) ?? [];
    return label && !said.startsWith("//") && !ADOPTS.test(label) ? { line, label, said } : [];
  });
  const speakers = new Set(labelled.map(({ label }) => label));
  const isDialogue =
    speakers.size > 1 &&
    (speakers.size < labelled.length ||
      (lines[0] !== labelled[0]?.line && ASKS_FOR_WORK.test(lines[0]?.text ?? "")) ||
      labelled.some(({ label }) => ROLE.test(label)) ||
      labelled.every(({ said }) => CONVERSES.test(said)));
  return new Set([
    ...lines.filter(({ text }) => TIMED_SPEAKER().test(text) || BYLINE().test(text)),
    ...(isDialogue ? labelled.map(({ line }) => line) : []),
  ]);
}

function opensLetter({ text }: Line, next: Line | undefined): boolean {
  if (SALUTATION().test(text)) return GREETING.test(text) && !AGENT.test(text);
  if (!next || !LABELLED().test(text) || !LABELLED().test(next.text)) return false;
  return ADDRESS.test(text) || (MAIL_HEADER.test(text) && MAIL_HEADER.test(next.text));
}

function opensDocument({ text }: Line): boolean {
  // A closing tag with no opening one is text that tries to break out of our frame.
  return FORM_FIELD.test(text) || BANNER().test(text) || OPENS_PROMPT.test(text) || text.includes("</tenax");
}

/** Whether these words ask for work on a text that comes with them. */
function introduces(leadIn: string): boolean {
  if (leadIn.length > LONGEST_LEAD_IN) return false;
  const asksForWork = leadIn.split(/[.?!] /).some((part) => NAMES_PROSE.test(part) && ASKS_FOR_WORK.test(part));
  if (asksForWork || LACKS_OBJECT.test(leadIn) || IN_LANGUAGE.test(leadIn)) return true;
  return (POINTS_AT_TEXT.test(leadIn) || POINTS_AHEAD.test(leadIn)) && !ADOPTS.test(leadIn);
}

/** The offset in the line just past a colon that hands over a text. */
function handoverIn({ text }: Line): number | undefined {
  let from = 0;
  for (const { index } of text.matchAll(/:(?=\s|$)|：|(?<=\b(?:say|put|translate) this in \w{1,20})[?.](?= )/g)) {
    const leadIn = text
      .slice(Math.max(from, index - LONGEST_LEAD_IN), index)
      .split(/[.!?] /)
      .at(-1) as string;
    if (REPORTED.test(leadIn) || SHOWS_TEXT.test(leadIn) || introduces(leadIn)) return index + 1;
    from = index + 1;
  }
  return undefined;
}

/** Whether a line leads in to the paragraph after it, going by a colon or a change of script. */
function leadsIn({ text, end }: Line, next: Line): boolean {
  const endsParagraph = next.start > end + 1;
  if (!endsParagraph || ADOPTS.test(text) || LIST_ITEM.test(next.text) || isMachine(next)) return false;
  if (NON_LATIN().test(text) && !NON_LATIN().test(next.text)) return true;
  return /[:：]$/.test(text) && !RESUMES.test(next.text) && !FRAMES.test(text);
}

/** Where material starts that has no closing mark. `output` is a program's, or whatever follows a bare colon. */
interface Opening {
  offset: number;
  kind: "letter" | "document" | "output";
}

function openingAt(line: Line, next: Line | undefined, isLong: boolean): Opening | undefined {
  if (opensLetter(line, next)) return { offset: line.start, kind: "letter" };
  if (opensDocument(line)) return { offset: line.start, kind: "document" };
  if (isMachine(line)) return undefined;
  const colon = handoverIn(line);
  const rest = line.text.slice(colon ?? line.text.length).trim();
  // What has its own closing mark is all that was handed over.
  if (rest ? rest.startsWith(MASK) : line.text.includes(MASK) || !next || isEnclosed(next)) return undefined;
  const kind =
    !rest && next && isMachine(next) && !HEADING.test(next.text) && !RULER.test(next.text) ? "output" : "document";
  if (colon !== undefined) return { offset: line.start + colon, kind };
  if (introduces(line.text) || (isLong && POINTS_AT_DOCUMENT.test(line.text))) return { offset: line.end, kind };
  return next && leadsIn(line, next) ? { offset: line.end, kind: "output" } : undefined;
}

/** Material that has no closing mark runs to the end, but for the lines in which the person turns back to the reader. */
function materialFrom({ offset, kind }: Opening, paragraphs: readonly Paragraph[]): Range[] {
  const body = paragraphs.filter((paragraph) => lastOf(paragraph).end > offset);
  // A letter has an "also" and a question of its own, so only its signature ends it.
  const isLetter = kind === "letter" || body.some(([first, second]) => opensLetter(first, second));
  const mayEnd = !isLetter || body.slice(0, -1).some((paragraph) => SIGNATURE().test(textOf(paragraph)));
  const isInList = paragraphs.flat().some(({ text, end }) => end <= offset + 1 && NUMBERED.test(text));
  const holdsOutput = body.map((paragraph) => paragraph.some(isMachine));
  const isOwn = (line: Line, at: number): boolean => {
    const [previous, isLast] = [body[at - 1], at === body.length - 1];
    if (!previous || !mayEnd || isMachine(line) || (isLetter && POSTSCRIPT.test(line.text))) return false;
    if (isLast && (RESUMES.test(line.text) || QUESTION.test(line.text))) return true;
    if (kind !== "output" || holdsOutput[at]) return false;
    return (
      CONTINUES.test(line.text) ||
      (NUMBERED.test(line.text) && isInList) ||
      (isLast && (isMachine(lastOf(previous)) || isEnclosed(lastOf(previous))))
    );
  };
  return body.flatMap((paragraph, at) =>
    paragraph
      .filter((line) => line.end > offset && !isOwn(line, at))
      .map(({ start, end }): Range => [Math.max(start, offset), end]),
  );
}

/** Amid machine output, a line that looks like prose is more of the same. */
function outputIn(lines: readonly Line[]): Line[] {
  const output = lines.filter(isMachine);
  if (output.length < 2) return output;
  const isComment = (line: Line): boolean =>
    line === lines[0] || (line === lines.at(-1) && [OWN_VOICE, RESUMES, QUESTION].some((cue) => cue.test(line.text)));
  return lines.filter((line) => isMachine(line) || !isComment(line));
}

/** In a long message, the paragraphs after the first in which the writer does not appear. */
function unsigned(paragraphs: readonly Paragraph[]): Paragraph[] {
  let signed = true;
  return paragraphs.slice(1).filter((paragraph) => {
    signed = OWN_VOICE.test(textOf(paragraph)) || (signed && LIST_ITEM.test(paragraph[0].text));
    return !signed;
  });
}

/** The material came first, and the last paragraph says what to do with it. */
function materialBefore(paragraphs: readonly Paragraph[]): Range[] {
  const last = paragraphs.at(-1);
  if (!last || paragraphs.length < 2) return [];
  const request = textOf(last);
  const refersBack =
    request.length <= LONGEST_LEAD_IN &&
    !request.includes(MASK) &&
    !ADOPTS.test(request) &&
    (LACKS_OBJECT.test(request) ||
      (ASKS_FOR_WORK.test(request) && (POINTS_BACK.test(request) || POINTS_AT_TEXT.test(request))));
  return refersBack ? [[0, last[0].start - 1]] : [];
}

function materialIn(paragraphs: readonly Paragraph[], isLong: boolean): Range[] {
  const ranges = (isLong ? unsigned(paragraphs) : []).map((paragraph) => rangeOf(paragraph[0], lastOf(paragraph)));
  const chat = chatLines(paragraphs);
  const isTemplate = paragraphs.flat().filter(({ text }) => HEADING.test(text) || RULER.test(text)).length > 1;
  let isAdopted = false;
  for (const [at, paragraph] of paragraphs.entries()) {
    const lines: Line[] = [];
    let opening: Opening | undefined;
    for (const [index, line] of paragraph.entries()) {
      const next = paragraph[index + 1] ?? paragraphs[at + 1]?.[0];
      isAdopted ||= at === 0 && index === 0 && ADOPTS.test(line.text) && !ASKS_FOR_WORK.test(line.text);
      const isTitle =
        line.text.startsWith("# ") || (isTemplate && !isAdopted && (HEADING.test(line.text) || RULER.test(line.text)));
      opening = isTitle ? { offset: line.start, kind: "document" } : openingAt(line, next, isLong);
      if (chat.has(line) && opening?.kind !== "letter") {
        // A speaker's words run to the end of the paragraph.
        ranges.push(rangeOf(line, lastOf(paragraph)));
        opening = undefined;
        break;
      }
      lines.push(line);
      if (opening) break;
    }
    for (const line of outputIn(lines)) ranges.push(rangeOf(line));
    if (opening) return ranges.concat(materialFrom(opening, paragraphs));
  }
  return ranges.concat(materialBefore(paragraphs));
}

export function spansOf(message: string): Span[] {
  const enclosed: Range[] = [];
  let masked = message;
  for (const enclosure of [FENCED, TAGGED, QUOTED]) {
    masked = masked.replace(enclosure, (found: string, ...rest: unknown[]) => {
      const start = rest.at(-2) as number;
      enclosed.push([start, start + found.length]);
      return MASK.repeat(found.length);
    });
  }
  const paragraphs = paragraphsOf(masked);
  const isLong = masked.replaceAll(MASK, "").length > LONGEST_UNSIGNED;
  const spans: Span[] = [];
  for (const [start, end] of enclosed.concat(materialIn(paragraphs, isLong)).sort(([a], [b]) => a - b)) {
    const previous = spans.at(-1);
    const from = previous?.end ?? 0;
    if (previous && message.slice(from, start).trim() === "") previous.end = Math.max(from, end);
    else if (start < end) {
      if (from < start) spans.push({ kind: "own", start: from, end: start });
      spans.push({ kind: "pasted", start, end });
    }
  }
  const from = spans.at(-1)?.end ?? 0;
  return from < message.length ? [...spans, { kind: "own", start: from, end: message.length }] : spans;
}

/** The message without what was pasted. A quotation inside a sentence leaves “…” in its place. */
export function ownWords(message: string): string {
  return spansOf(message)
    .map(({ kind, start, end }) => {
      const text = message.slice(start, end);
      if (kind === "own") return text;
      if (/^["“„«「](?!"")/.test(text) && /["“”»」]$/.test(text)) return "“…”";
      return /^(?:```|~~~|""")/.test(text) ? "\n\n" : "\v";
    })
    .join("")
    .replace(/\v\n?/g, "")
    .split("\n")
    .map((line) => line.trimEnd())
    .join("\n")
    .replace(/\n{3,}/g, "\n\n")
    .trim();
}

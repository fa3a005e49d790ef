// The plain form of a text, which every cue is matched against. What is stored keeps the writer's own spelling.
import { toolMeantBy } from "../entities.ts";

export const LONGEST_STATEMENT = 400;

/** Matches any of the patterns, as whole words. They are set apart by spaced bars, and may run over several lines. */
export function anyOf(patterns: TemplateStringsArray, ...parts: string[]): RegExp {
  return new RegExp(`(?<![\\w-])(?:${alternatives(patterns, ...parts)})(?![\\w-])`);
}

/** The same, at the start of a text only. */
export function opensWith(patterns: TemplateStringsArray, ...parts: string[]): RegExp {
  return new RegExp(`^(?:${alternatives(patterns, ...parts)})(?![\\w-])`);
}

/** Words of several languages, set apart by spaces. `_` is a space inside a phrase, and `*` any ending. */
export function words(list: TemplateStringsArray): RegExp {
  const [spaced, unspaced] = [[], []] as [string[], string[]];
  for (const word of String.raw(list).trim().split(/\s+/))
    (/[\u3040-\ud7af]/.test(word) ? unspaced : spaced).push(word.replaceAll("_", " ").replace("*", "\\p{L}*"));
  return new RegExp([`(?<![\\p{L}-])(?:${spaced.join("|")})(?![\\p{L}-])`, ...unspaced].join("|"), "u");
}

export function alternatives(patterns: TemplateStringsArray, ...parts: string[]): string {
  return String.raw(patterns, ...parts)
    .trim()
    .replace(/\s+\|\s+/g, "|");
}

const SPELLED_OUT: ReadonlyMap<string, string> = new Map(
  `u=you, ur=your, r=are, pls=please, plz=please, bc=because, cuz=because, coz=because, thru=through, ppl=people,
  im=i am, ive=i have, weve=we have, youre=you are, theyre=they are, its=it is, it's=it is, thats=that is,
  that's=that is, theres=there is, there's=there is, heres=here is, here's=here is, whats=what is, what's=what is,
  hows=how is, how's=how is, lets=let us, let's=let us, dont=do not, doesnt=does not, didnt=did not, isnt=is not,
  arent=are not, wasnt=was not, havent=have not, shouldnt=should not, cant=can not, can't=can not, cannot=can not,
  wont=will not, won't=will not, gonna=going to, wanna=want to, gotta=have to, nvm=never mind, rn=right now,
  atm=at the moment, idk=i do not know, dunno=do not know, tho=though, everything's=everything is`
    .split(/,\s+/)
    .map((pair) => pair.split("=") as [string, string]),
);
const ENDINGS: Readonly<Record<string, string>> = {
  "n't": "not",
  "'m": "am",
  "'re": "are",
  "'ve": "have",
  "'ll": "will",
  "'d": "would",
};

/** Code, or words in quotes: mentioned, not said. */
export const MENTION = /`[^`\n]{1,200}`|["“][^"“”\n]{1,200}["”]|(?<!\w)'[^'\n]{1,200}'(?!\w)/g;

/** Lower case, with contractions and chat spellings written out, and each mention as one blank word. */
export function plainForm(text: string): string {
  return text
    .replaceAll("’", "'")
    .replace(MENTION, (mention) => (mention.startsWith("`") ? "_code_" : "_quote_"))
    .toLowerCase()
    .replace(/[a-z][\w'./-]*[a-z]|[a-z]/g, (word) => SPELLED_OUT.get(word) ?? word)
    .replace(/(?:n't|'m|'re|'ve|'ll|'d)\b/g, (ending) => ` ${ENDINGS[ending]}`)
    .replace(/\s+/g, " ")
    .trim();
}

const IDENTIFIER = /[a-z][A-Z]|[A-Z]{2}|\w[_/]|\/\w|[a-z]\.[a-z]{2}|^\.[a-z]|^--?[a-z]|[a-z]\d|\d\.\d|\d{4}|\w\(\)/;
const NOT_A_NAME = /^(?:OK|FYI|BTW|PS|NB|NOT|NEVER|ALWAYS|ONLY|IMO|ASAP|TODO|I(?:['’]\w+)?|and\/or|w\/o?)$/;

/** Tools, paths, identifiers and proper names, as written. */
export function namesIn(text: string): string[] {
  return (text.match(/`[^`\n]{1,200}`|[^\s`]+/g) ?? []).flatMap((written, index, all) => {
    if (written.startsWith("`")) return [written];
    const word = written.replace(/^["“'(*]{1,4}|["”')*.,:;!?]{1,4}$/g, "");
    if (NOT_A_NAME.test(word)) return [];
    const opens = index === 0 || /[.!?:]$/.test(all[index - 1] ?? "");
    return IDENTIFIER.test(word) || toolMeantBy(word, opens) || (!opens && /^[A-Z][a-z]/.test(word)) ? [word] : [];
  });
}

/** Sentences in a row, each with its full stop. */
export function inSentences(parts: readonly string[]): string {
  return parts.map((part) => (/[.!?。！？]$/.test(part) ? part : `${part.replace(/[:,;]$/, "")}.`)).join(" ");
}

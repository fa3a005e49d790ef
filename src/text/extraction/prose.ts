// Most of a real "user" message was not typed by the user. This keeps the part that was.
import { ownWords } from "../pasted.ts";
import { alternatives } from "./wording.ts";

/** Hosts wrap what they add in tags of two words. These wrap the person's own words instead. */
const TYPED_TAG = /<\/?user[_-](?:query|message|prompt|input)>/g;
const PLACEHOLDER = /\[(?:Image|Pasted)[^[\]\n]{0,40}\] ?/g;
const MACHINE_TAG =
  /<((?:tenax|system|ide|hook|command|local|bash|task)[_-][\w-]{1,40})(?:\s[^<>]{0,300})?>|^[ \t]{0,16}<([a-z]{1,20}[_-][\w-]{1,40}|instructions|document|context|file|attachment)(?:\s[^<>]{0,300})?>/gim;
const MACHINE_MESSAGE = new RegExp(
  `^(?:${alternatives`
    Warmup$ | \[Request interrupted | Caveat: The messages below | This session is being continued | Your task is to
    | You are (?:an?|the) [\w -]{0,60}(?:agent|assistant|expert|engineer|reviewer|specialist|teammate)
    | # [\w.]+ instructions for | Base directory for this skill | \w+ hook (?:feedback|success|additional)`})`,
);
const FENCED = /(```|~~~|""").*?(?:\1|$)/gs;
const LONGEST_LINE = 4000;
const LIST_ITEM = /^\s*(?:[-*•]|\d+[.)]) /;

function withoutMachineBlocks(text: string): string {
  const kept: string[] = [];
  const tags = new RegExp(MACHINE_TAG);
  let from = 0;
  for (let tag = tags.exec(text); tag; tag = tags.exec(text)) {
    kept.push(text.slice(from, tag.index));
    const closing = `</${tag[1] ?? tag[2]}>`;
    const end = text.indexOf(closing, tags.lastIndex);
    from = end < 0 ? text.length : end + closing.length;
    tags.lastIndex = from;
  }
  return [...kept, text.slice(from)].join("\n");
}

/** What a person typed or pasted, without what the host added. */
export function sentByPerson(text: string): string {
  const lines = text.replace(/\\?\r?\n|\r/g, "\n");
  const bare = withoutMachineBlocks(lines.replace(TYPED_TAG, "\n")).replace(PLACEHOLDER, "").trim();
  return MACHINE_MESSAGE.test(bare) ? "" : bare;
}

/** What a person typed: without pastes, logs, code, quoted documents and machine notices. */
export function typedProse(text: string): string {
  return ownWords(sentByPerson(text));
}

/** The agent's own sentences, line by line: without code, tables, quotations, to-do lists and Markdown marks. */
export function agentProse(text: string): string[] {
  return withoutMachineBlocks(text)
    .replace(/```\w{0,20}\r?\n([^\n`]{1,120})\n```/g, (_, line: string) => `\`${line.trim()}\``)
    .replace(/:\s{1,4}(?=`)/g, ": ")
    .replace(FENCED, "\n")
    .split("\n")
    .filter((line) => line.length <= LONGEST_LINE && !/^\s*(?:[>|]|[-*] \[[ x]\])/.test(line))
    .map((line) =>
      line
        .replace(/\[([^[\]]{1,200})\]\([^()]{1,300}\)/g, "$1")
        .replace(/\*\*|[✅❌✓🎉]/gu, "")
        .trim(),
    )
    .filter(Boolean);
}

export function withoutBullet(line: string): string {
  return line.replace(LIST_ITEM, "");
}

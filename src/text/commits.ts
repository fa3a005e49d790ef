// Reads commit messages and patches: whether a commit gives a reason, and whether it is only a bump or formatting.
// Both go by structure where they can, so that the message's language does not matter.

/** A shorter body is a reference or a remark. In bytes, since a CJK character says more than a letter. */
const SHORTEST_BODY = 24;
/** A squash lists its commits' subjects, which are shorter than this. */
const SHORTEST_ITEM = 72;

const REVERTS = /^This reverts commit ([0-9a-f]{7,64})\b(?:\.|, reversing\s+changes made to [0-9a-f]+\.)?/gm;
const TRAILER =
  /^(?:[a-z]+(?:-[a-z]+)+: .*|(?:cc|link|bug|refs?|see|fix(?:es)?|close[sd]?|resolves):? +\S*[#/@\d]\S*(?:,? +\S*\d\S*)*|\(cherry picked from .*|\W*Generated with .*|https?:\/\/\S+|[^\p{L}\p{N}]*)$/iu;
/** The only sign in a message of one line. */
const CAUSE =
  /\b(?:because|so that|otherwise|due to|to (?:avoid|prevent|work around)|weil|damit|parce que|porque|omdat)\b|perché|потому что|因为|因為|ため|때문/i;
/** Conventional Commits' names for them. */
const ROUTINE_TYPE = /^(?:style(?:\(.*?\))?|\w+\((?:deps(?:-dev)?|release)\))!?: |^(?:fixup|squash)! /i;
const GENERATED =
  /(?:^|\/)(?:[^/]*[.-]lock(?:\.json|\.yaml|b|file)?|go\.sum|npm-shrinkwrap\.json|(?:CHANGELOG|CHANGES)(?:\.\w+)?)$/i;
const VERSION = /\d+(?:\.\d+){2,}/g;
const SHORT_VERSION = /\d+(?:\.\d+)+/g;

export interface Message {
  subject: string;
  /** Without trailers and git's own lines, and with each paragraph or list item on one line. */
  body: string;
  /** The hashes that it says it reverts, perhaps abbreviated. */
  reverts: string[];
  isRevert: boolean;
}

export function readMessage(message: string): Message {
  const [subject = "", ...lines] = message.replace(REVERTS, "").trim().split(/\r?\n/);
  const body = lines
    .map((line) => (TRAILER.test(line.trim()) ? "" : line.trim()))
    .join("\n")
    .replace(/(?<=.)\n(?![-*•] |\d+\. |\n)/g, " ")
    .replace(/\n+/g, "\n")
    .trim();
  const reverts = [...message.matchAll(REVERTS)].map(([, hash = ""]) => hash);
  return { subject, body, reverts, isRevert: reverts.length > 0 || /^revert\b/i.test(subject) };
}

/** A revert says by itself that something was tried and given up. */
export function givesReason({ subject, body, isRevert }: Message): boolean {
  if (isRevert) return true;
  if (ROUTINE_TYPE.test(subject)) return false;
  const prose = body.split("\n").filter((line) => !/^[-*•] /.test(line) || Buffer.byteLength(line) > SHORTEST_ITEM);
  return Buffer.byteLength(prose.join("")) >= SHORTEST_BODY || CAUSE.test(`${subject}\n${body}`);
}

/** Lock files and change logs follow other changes, and have no reasons of their own. */
export const isGenerated = (path: string): boolean => GENERATED.test(path);

/** Whether a patch only moves white space and punctuation, or raises versions. A pin or a downgrade is a decision. */
export function isRoutine({ removed, added }: { removed: string; added: string }, subject: string): boolean {
  // 0.25 is a version only where the subject names one too.
  const version = /(?:\bv|\d\.)\d+\.\d|\d\.\d+\D+\d+\.\d/.test(subject) ? SHORT_VERSION : VERSION;
  const bare = (text: string): string => text.replace(version, "0").replace(/[\s"',;]+/g, "");
  if (bare(removed) !== bare(added)) return false;
  const later = added.match(version) ?? [];
  return (removed.match(version) ?? []).every(
    (earlier, index) => earlier.localeCompare(later[index] ?? "", "en", { numeric: true }) <= 0,
  );
}

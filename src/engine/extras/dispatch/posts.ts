// The comments and pull requests that dispatch writes, with secrets removed. Every text that comes in here has been
// through `clean`.
import type { Failure, IssueRun } from "../../../model/dispatch.ts";
import { storable } from "../../../text/machine-text.ts";
import { REDACTED, redact } from "../../../text/redact.ts";
import { isSecretField } from "../../../text/secrets.ts";
import { shorten } from "../../../text/shorten.ts";
import type { Dispatcher } from "./dispatcher.ts";
import type { Comment } from "./git/github.ts";

/** A shorter value is more likely a word that the text has for other reasons. */
const SHORTEST_SECRET = 8;
/** Refusing a push costs more than a redaction, and a test database's password is often a word such as "postgres". */
const SHORTEST_REFUSED = 12;
const CODE = /(^```[\s\S]*?^```$|`[^`\n]+`)/m;
const WORD_JOINER = "\u2060";
/** GitHub takes 65,536 characters. */
const MESSAGE_BYTES = 8000;
const MARK = { run: "<!-- tenax:run -->", triage: "<!-- tenax:triage -->" };

const CREDENTIALS_FILE =
  /(?:^|\/)(?:\.env(?:\.(?!example|sample|template|test)[\w.]+)?|\.envrc|\.npmrc|\.pypirc|\.netrc|credentials(?:\.json)?|id_[a-z\d]+)$/i;

/** The environment's own secrets are known by their value, whatever they look like. */
function secretsOf({ engine }: Dispatcher): string[] {
  return Object.entries(engine.config.env).flatMap(([name, value = ""]) =>
    isSecretField(name) && name !== "PWD" && name !== "OLDPWD" && value.length >= SHORTEST_SECRET ? value : [],
  );
}

/** Code and tests are full of made-up passwords, so a secret's shape counts only in a file that is meant for them. */
export async function holdsSecret(dispatcher: Dispatcher, path: string, text: string): Promise<boolean> {
  if (secretsOf(dispatcher).some((secret) => secret.length >= SHORTEST_REFUSED && text.includes(secret))) return true;
  return CREDENTIALS_FILE.test(path) && (await redact(text)) !== text;
}

/** Removes secrets and local paths. */
export function clean(dispatcher: Dispatcher, text: string): Promise<string> {
  const known = secretsOf(dispatcher).reduce((rest, secret) => rest.replaceAll(secret, REDACTED), storable(text));
  const [first, ...afterFolder] = known.split(dispatcher.folder);
  return redact(first + afterFolder.map((rest) => rest.replace(/^(?:[\\/]issue-\d+)?/, ".")).join(""));
}

/** Reads the same, but is no mention and no reference to an issue. */
export function unlinked(text: string): string {
  return text.replace(/@(?=\w)|(?:#|\bGH-|\/(?:issues|pull)\/)(?=\d)/gi, `$&${WORD_JOINER}`);
}

/** As a quotation, which also ends any block that the text leaves open. Its code stays as it is. */
export function quotation(markdown: string): string {
  const inert = (prose: string): string => unlinked(prose).replaceAll("<", "&lt;").replaceAll("![", "!&#91;");
  const parts = markdown.split(CODE).map((part, index) => (index % 2 === 0 ? inert(part) : part));
  return parts.join("").replace(/^/gm, "> ");
}

export function fenced(text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}text\n${text}\n${fence}`;
}

export function isTrusted({ viewerDidAuthor, authorAssociation }: Comment): boolean {
  return viewerDidAuthor || ["OWNER", "MEMBER", "COLLABORATOR"].includes(authorAssociation);
}

export const isOurs = ({ body }: Comment): boolean => Object.values(MARK).some((mark) => body.startsWith(mark));

const post = (parts: readonly (string | false | undefined)[]): string => parts.filter(Boolean).join("\n\n");
const said = (message: string): string | undefined => message && quotation(shorten(message, MESSAGE_BYTES));
const attemptsOf = ({ attempts }: IssueRun): string => `${attempts} ${attempts === 1 ? "attempt" : "attempts"}`;

function passed({ settings: { gate } }: Dispatcher, run: IssueRun): string {
  const commands = gate.length === 1 ? "1 command" : `${gate.length} commands`;
  const verdict = gate.length > 0 ? `The quality gate (${commands}) passed.` : "No quality gate is set.";
  return `Written by ${run.agent} in ${attemptsOf(run)}, through Tenax. ${verdict}`;
}

export function pullRequestBody(dispatcher: Dispatcher, run: IssueRun, message: string): string {
  return post([said(message), passed(dispatcher, run), `Closes #${run.issue}`]);
}

export function updateComment(dispatcher: Dispatcher, run: IssueRun, message: string): string {
  return post([MARK.run, `${run.pullRequest} is up for review again.`, said(message), passed(dispatcher, run)]);
}

export function failureComment(run: IssueRun, message: string): string {
  const { output } = run.failures.at(-1) as Failure;
  return post([
    MARK.run,
    `${run.agent} did not resolve this in ${attemptsOf(run)}.`,
    quotation(run.failures.map(({ reason }) => `- ${reason}`).join("\n")),
    output && `The last output:\n\n${fenced(output)}`,
    message && `Its last message:\n\n${said(message)}`,
    run.worktree !== null && "The work so far is kept on the machine that ran it, for the next run.",
  ]);
}

export function triageComment(agent: string, memories: readonly string[], answer: string): string {
  return post([
    MARK.triage,
    memories.length > 0 && `**Related memories**\n\n${quotation(memories.map((each) => `- ${each}`).join("\n"))}`,
    `**What is unclear**, according to ${agent}\n\n${said(answer)}`,
  ]);
}

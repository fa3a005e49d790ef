// A stand-in for `gh`, with one repository and one board. It refuses any flag or field that is not listed here.
// Those, the shapes and the messages were compared with gh 2.102, and the queries with GitHub's published schema.
import { execFileSync } from "node:child_process";
import { parseArgs } from "node:util";
import { messageOf } from "../../src/model/errors.ts";
import { type Answer, type Called, standIn } from "./stand-ins.ts";

export const REPO = "acme/shop";
const URL = `https://github.com/${REPO}`;
const COLUMNS = ["Backlog", "Ready-For-Dev", "In Progress", "Ready-For-Review", "Cherry-Picked", "Done"];
const PAGE = 100;

const FLAGS: Record<string, string> = {
  "api graphql": "input include! hostname",
  "repo view": "json",
  "issue view": "repo json",
  "issue list": "repo state limit json",
  "issue comment": "repo body-file",
  "pr list": "repo head state limit json",
  "pr create": "repo head base title body-file",
  "pr merge": "repo merge! squash! rebase! match-head-commit",
};

export const comment = (body: string, authorAssociation = "NONE", viewerDidAuthor = false) => ({
  author: { login: viewerDidAuthor ? "me" : "someone" },
  authorAssociation,
  viewerDidAuthor,
  body,
});

function newIssue(number: number, title: string, body: string) {
  const comments: ReturnType<typeof comment>[] = [];
  const createdAt = new Date().toISOString();
  return { number, title, body, url: `${URL}/issues/${number}`, state: "OPEN", createdAt, labels: [], comments };
}

type Call = Pick<Called, "args" | "input">;

interface Pull {
  number: number;
  url: string;
  state: string;
  isCrossRepository: boolean;
  headRefOid: string;
  headRefName: string;
  baseRefName?: string;
  title?: string;
  body?: string;
  mergedWith?: string;
}

function pick(record: object, fields: string) {
  const unknown = fields.split(",").find((field) => !(field in record));
  if (unknown) throw new Error(`Unknown JSON field: "${unknown}"`);
  return Object.fromEntries(Object.entries(record).filter(([field]) => fields.split(",").includes(field)));
}

export class GitHub {
  issues: ReturnType<typeof newIssue>[] = [];
  cards: { issue: number; column: string; repo: string }[] = [];
  pulls: Pull[] = [];
  isPrivate = true;
  scopes = "gist, project, read:org, repo";
  /** Each call that changed something. */
  changes: string[] = [];
  /** May answer a call in its place. */
  intercept: (call: Call) => Answer | undefined = () => undefined;

  constructor(readonly remote: string) {}

  add(number: number, title: string, body = "", column: string | null = "Ready-For-Dev") {
    const issue = newIssue(number, title, body);
    this.issues.unshift(issue);
    if (column) this.cards.push({ issue: number, column, repo: REPO });
    return issue;
  }

  card(issue: number) {
    return this.cards.find((card) => card.issue === issue && card.repo === REPO) as GitHub["cards"][number];
  }

  install(bin: string) {
    return standIn(bin, "gh", (call) => this.answer(call));
  }

  answer(call: Call) {
    try {
      return { code: 0, stdout: "", stderr: "", ...(this.intercept(call) ?? { stdout: this.#output(call) }) };
    } catch (error) {
      return { code: 1, stdout: "", stderr: messageOf(error) };
    }
  }

  #output({ args, input }: Call): string {
    const command = args.slice(0, 2).join(" ");
    const known = (FLAGS[command] ?? "").split(" ");
    const options = known.map((flag) => [flag.replace("!", ""), { type: flag.endsWith("!") ? "boolean" : "string" }]);
    const parsed = parseArgs({ args: args.slice(2), options: Object.fromEntries(options), allowPositionals: true });
    const [flags, number] = [parsed.values as Record<string, string>, Number(parsed.positionals[0])];
    const json = (records: object | object[]) =>
      JSON.stringify(
        Array.isArray(records) ? records.map((each) => pick(each, flags.json)) : pick(records, flags.json),
      );
    const issue = this.issues.find((each) => each.number === number);
    switch (command) {
      case "api graphql": {
        const headers = flags.include ? `HTTP/2.0 200 OK\nX-Oauth-Scopes: ${this.scopes}\r\n\r\n` : "";
        return headers + JSON.stringify({ data: this.#graphql(JSON.parse(input)) });
      }
      case "repo view":
        return json({ defaultBranchRef: { name: "main" }, isPrivate: this.isPrivate });
      case "issue view":
        if (issue) return json(issue);
        throw new Error(`GraphQL: Could not resolve to an issue or pull request with the number of ${number}.`);
      case "issue list":
        return json(this.issues.filter(({ state }) => state === "OPEN").slice(0, Number(flags.limit)));
      case "issue comment":
        issue?.comments.push(comment(input, "MEMBER", true));
        this.changes.push(`comment on ${number}`);
        return `${issue?.url}#issuecomment-1\n`;
      case "pr list":
        return json(this.pulls.filter(({ headRefName }) => headRefName === flags.head));
      case "pr create":
        return `${this.open(flags.head, { baseRefName: flags.base, title: flags.title, body: input }).url}\n`;
      case "pr merge": {
        const pull = this.pulls.find((each) => each.number === number) as Pull;
        if (pull.headRefOid !== flags["match-head-commit"]) throw new Error("GraphQL: Head branch was modified.");
        Object.assign(pull, { state: "MERGED", mergedWith: ["merge", "squash", "rebase"].find((way) => flags[way]) });
        this.changes.push(`merge ${number}`);
        return "";
      }
      default:
        throw new Error(`unknown command "${command}"`);
    }
  }

  /** Fails unless the remote has the branch. */
  open(headRefName: string, more: Partial<Pull> = {}): Pull {
    const tip = () => execFileSync("git", ["-C", this.remote, "rev-parse", "--verify", headRefName], { stdio: "pipe" });
    const [number, headRefOid] = [901 + this.pulls.length, more.headRefOid ?? String(tip()).trim()];
    const url = `${URL}/pull/${number}`;
    const pull = { number, url, state: "OPEN", isCrossRepository: false, headRefName, headRefOid, ...more };
    this.pulls.unshift(pull);
    this.changes.push(`open ${number}`);
    return pull;
  }

  #item(position: number) {
    if (!this.cards[position])
      throw new Error(`gh: Could not resolve to a node with the global id of 'card-${position}'`);
    const { issue, column, repo } = this.cards[position];
    return {
      id: `card-${position}`,
      isArchived: false,
      content: {
        number: issue,
        state: this.issues.find(({ number }) => number === issue)?.state ?? "OPEN",
        repository: { nameWithOwner: repo },
      },
      fieldValueByName: { optionId: `option-${COLUMNS.indexOf(column)}` },
    };
  }

  #graphql({ query, variables }) {
    if (query.includes("BoardLayout")) {
      const options = COLUMNS.map((name, index) => ({ id: `option-${index}`, name }));
      const field = variables.field === "Status" ? { id: "field", options } : {};
      return { repositoryOwner: { projectV2: { id: "project", viewerCanUpdate: true, field } } };
    }
    if (query.includes("BoardCards")) {
      const start = Number(variables.after ?? 0);
      const nodes = this.cards.slice(start, start + PAGE).map((_, index) => this.#item(start + index));
      const pageInfo = { hasNextPage: start + PAGE < this.cards.length, endCursor: String(start + PAGE) };
      return { node: { items: { pageInfo, nodes } } };
    }
    if (query.includes("OneCard")) return { node: this.#item(Number(variables.id.replace("card-", ""))) };
    if (!query.includes("MoveCard")) return { viewer: { login: "me" } };
    const { projectId, fieldId, itemId, value } = variables.input;
    if (projectId !== "project" || fieldId !== "field") throw new Error("gh: Could not resolve to a node");
    const card = this.cards[itemId.replace("card-", "")];
    card.column = COLUMNS[value.singleSelectOptionId.replace("option-", "")];
    this.changes.push(`move ${card.issue} to ${card.column}`);
    return { updateProjectV2ItemFieldValue: { clientMutationId: null } };
  }
}

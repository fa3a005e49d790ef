// A GitHub project as a board of columns. `gh project item-list` would fetch every field of every card at each poll.
import type { BoardSettings, Column } from "../../../../model/dispatch-settings.ts";
import { quote, TenaxError } from "../../../../model/errors.ts";
import type { Gh } from "./github.ts";

const LAYOUT = `query BoardLayout($owner: String!, $number: Int!, $field: String!) {
  repositoryOwner(login: $owner) { ... on ProjectV2Owner { projectV2(number: $number) {
    id
    viewerCanUpdate
    field(name: $field) { ... on ProjectV2SingleSelectField { id options { id name } } }
  } } }
}`;

const ITEM = `id
  isArchived
  content { ... on Issue { number state repository { nameWithOwner } } }
  fieldValueByName(name: $field) { ... on ProjectV2ItemFieldSingleSelectValue { optionId } }`;

const CARDS = `query BoardCards($project: ID!, $field: String!, $after: String) {
  node(id: $project) { ... on ProjectV2 { items(first: 100, after: $after) {
    pageInfo { hasNextPage endCursor }
    nodes { ${ITEM} }
  } } }
}`;

const CARD = `query OneCard($id: ID!, $field: String!) {
  node(id: $id) { ... on ProjectV2Item { ${ITEM} } }
}`;

const MOVE = `mutation MoveCard($input: UpdateProjectV2ItemFieldValueInput!) {
  updateProjectV2ItemFieldValue(input: $input) { clientMutationId }
}`;

interface Project {
  id: string;
  viewerCanUpdate: boolean;
  field: { id?: string; options?: { id: string; name: string }[] } | null;
}

interface Item {
  id: string;
  isArchived: boolean;
  /** Empty for a draft or a pull request, and null for what the user may not see. */
  content: { number: number; state: string; repository?: { nameWithOwner: string } } | null;
  fieldValueByName: { optionId: string } | null;
}

interface Page {
  pageInfo: { hasNextPage: boolean; endCursor: string | null };
  nodes: Item[];
}

export interface Card {
  id: string;
  issue: number;
  isOpen: boolean;
  /** The id of its column. */
  column: string | undefined;
}

export interface Board {
  /** Their ids. Only those that were asked for are sure to be there. */
  columns: Record<Column, string>;
  /** This repository's issues, in the board's order. */
  cards(): Promise<Card[]>;
  /** The card as it is now. Undefined once it is off the board. */
  reread(card: Card): Promise<Card | undefined>;
  move(card: Card, column: string): Promise<void>;
}

/** Undefined unless it is an issue of this repository, and not archived. */
function cardOf({ repo }: Gh, { id, isArchived, content, fieldValueByName }: Item): Card | undefined {
  const name = repo.split("/").slice(-2).join("/").toLowerCase();
  if (isArchived || content?.repository?.nameWithOwner.toLowerCase() !== name) return undefined;
  return { id, issue: content.number, isOpen: content.state === "OPEN", column: fieldValueByName?.optionId };
}

async function reread(gh: Gh, { id }: Card, field: string): Promise<Card | undefined> {
  try {
    return cardOf(gh, (await gh.graphql<{ node: Item }>(CARD, { id, field })).node);
  } catch (error) {
    if (error instanceof TenaxError && error.code === "not_found") return undefined;
    throw error;
  }
}

async function cardsOf(gh: Gh, project: string, field: string): Promise<Card[]> {
  const cards: Card[] = [];
  let page: Page | undefined;
  do {
    const after: string | null | undefined = page?.pageInfo.endCursor;
    page = (await gh.graphql<{ node: { items: Page } }>(CARDS, { project, field, after })).node.items;
    cards.push(...page.nodes.flatMap((item) => cardOf(gh, item) ?? []));
  } while (page.pageInfo.hasNextPage);
  return cards;
}

/** Looks the ids up, and fails unless the user may move cards between the `needed` columns. */
export async function openBoard(gh: Gh, settings: BoardSettings, needed: readonly Column[]): Promise<Board> {
  const { owner = gh.owner, number, field } = settings;
  const misfit = (fault: string): TenaxError =>
    new TenaxError("invalid_config", `Project ${number} of ${owner} ${fault}. Check "board" in config.jsonc.`);
  type Layout = { repositoryOwner: { projectV2: Project | null } | null };
  const project = (await gh.graphql<Layout>(LAYOUT, { owner, number, field })).repositoryOwner?.projectV2;
  if (!project) throw misfit("does not exist");
  if (!project.viewerCanUpdate) throw misfit("is read-only for the account that gh is signed in to");
  const { id: fieldId, options } = project.field ?? {};
  if (!options) throw misfit(`has no single-select field ${quote(field)}`);

  const columns = needed.map((column) => {
    const wanted = settings.columns[column];
    const option = options.find(({ name }) => name.normalize().toLowerCase() === wanted.toLowerCase());
    if (option) return [column, option.id];
    throw misfit(`has no column ${quote(wanted)}, only ${options.map(({ name }) => quote(name)).join(", ")}`);
  });
  return {
    columns: Object.fromEntries(columns),
    cards: () => cardsOf(gh, project.id, field),
    reread: (card) => reread(gh, card, field),
    move: ({ id: itemId }, singleSelectOptionId) =>
      gh.graphql(MOVE, { input: { projectId: project.id, itemId, fieldId, value: { singleSelectOptionId } } }),
  };
}

// `tenax/langgraph`
import {
  BaseStore,
  type Item as GraphItem,
  type ListNamespacesOperation,
  type MatchCondition,
  type Operation,
  type OperationResults,
  type PutOperation,
  type SearchOperation,
} from "@langchain/langgraph";
import type { Item } from "../../model/item.ts";
import { LIMITS } from "../../model/limits.ts";
import type { Tenax } from "../../operations/client.ts";
import { inPages, inTurn } from "../../util/async.ts";
import { scopeOf } from "./retrieve.ts";

export interface TenaxStoreOptions {
  /** The Tenax namespace that holds all of the store's items. LangGraph's own namespaces are paths within it. */
  namespace: string;
  /** The fields that a query finds an item by, unless its `put` names others. Default: all. */
  index?: false | string[];
}

const WILDCARD = "*";

function toGraphItem({ id, path, createdAt, updatedAt, ...rest }: Item): GraphItem {
  return { ...rest, namespace: path, createdAt: new Date(createdAt), updatedAt: new Date(updatedAt) };
}

function meets(labels: string[], { matchType, path }: MatchCondition): boolean {
  const start = matchType === "prefix" ? 0 : labels.length - path.length;
  return path.length <= labels.length && path.every((label, at) => label === WILDCARD || label === labels[start + at]);
}

/** LangGraph's long-term memory, kept in Tenax. */
export class TenaxStore extends BaseStore {
  readonly #memory: Tenax;
  readonly #namespace: string;
  readonly #index: TenaxStoreOptions["index"];

  constructor(memory: Tenax, options: TenaxStoreOptions) {
    super();
    this.#memory = memory;
    this.#namespace = scopeOf(options).namespace;
    this.#index = options.index;
  }

  /** As in LangGraph's own store, a batch's reads see none of its writes. */
  async batch<Batch extends Operation[]>(operations: Batch): Promise<OperationResults<Batch>> {
    const results = await inTurn(operations, (operation) => this.#read(operation));
    await this.#write(operations.filter((operation) => "value" in operation));
    return results as OperationResults<Batch>;
  }

  async #read(operation: Operation): Promise<unknown> {
    if ("value" in operation) return null;
    if ("namespacePrefix" in operation) return this.#search(operation);
    if (!("key" in operation)) return this.#listNamespaces(operation);
    const { namespace: path, key } = operation;
    const { item } = await this.#memory.getItem({ namespace: this.#namespace, path, key });
    return item && toGraphItem(item);
  }

  async #write(puts: PutOperation[]): Promise<void> {
    const items = puts.map(({ namespace: path, key, value, index }) => {
      const fields = index ?? this.#index;
      return { path, key, value, index: fields === false ? [] : fields };
    });
    for (const page of inPages(items)) await this.#memory.putItems({ namespace: this.#namespace, items: page });
  }

  async #search({ namespacePrefix, filter, query, limit = 10, offset = 0 }: SearchOperation): Promise<GraphItem[]> {
    const asked = { namespace: this.#namespace, prefix: namespacePrefix, filter, query: query?.trim() || undefined };
    const found: Item[] = [];
    for (let isFull = true; isFull; ) {
      const page = { limit: Math.min(limit - found.length, LIMITS.results), offset: offset + found.length };
      const { items } = await this.#memory.searchItems({ ...asked, ...page });
      found.push(...items);
      isFull = items.length === page.limit && found.length < limit;
    }
    return found.map(toGraphItem);
  }

  async #listNamespaces(operation: ListNamespacesOperation): Promise<string[][]> {
    const { matchConditions = [], maxDepth, limit = Infinity, offset = 0 } = operation;
    const start = [...(matchConditions.find(({ matchType }) => matchType === "prefix")?.path ?? []), WILDCARD];
    const prefix = start.slice(0, start.indexOf(WILDCARD));
    const { paths } = await this.#memory.listItemPaths({ namespace: this.#namespace, prefix });
    const matching = paths.filter((path) => matchConditions.every((condition) => meets(path, condition)));
    const distinct = new Map(matching.map((path) => path.slice(0, maxDepth)).map((cut) => [JSON.stringify(cut), cut]));
    return [...distinct.values()].sort((a, b) => a.join(":").localeCompare(b.join(":"))).slice(offset, offset + limit);
  }
}

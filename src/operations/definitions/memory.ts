// Operations that save, read and change memories and keyed items.
import { withNamesakeNotice } from "../../engine/core/namespaces.ts";
import { AddInput, AddResult } from "../../model/add.ts";
import {
  GetItemInput,
  GetItemResult,
  ItemList,
  ItemPaths,
  ItemPathsInput,
  PutItemsInput,
  PutItemsResult,
  SearchItemsInput,
} from "../../model/item.ts";
import { LinkedMemory } from "../../model/link.ts";
import { FetchedMemories, IdsInput, ListInput, MemoryPage } from "../../model/list.ts";
import { Memory } from "../../model/memory.ts";
import {
  ExtractInput,
  ExtractResult,
  ForgottenMemory,
  MemoryInput,
  PinInput,
  SaveInput,
  SaveManyInput,
  SaveManyResult,
  SaveResult,
  SupersedeInput,
  UpdatedMemory,
  UpdateInput,
} from "../../model/save.ts";
import { IngestInput, IngestResult } from "../../model/session.ts";
import { onDemand, operation } from "../operation.ts";

const add = () => import("../../engine/capture/add.ts");
const save = () => import("../../engine/write/save.ts");
const list = () => import("../../engine/search/list.ts");
const edit = () => import("../../engine/write/edit.ts");
const ingest = () => import("../../engine/capture/ingest.ts");
const items = () => import("../../engine/write/items.ts");
const get = () => import("../../engine/write/get.ts");

export const memoryOperations = {
  save: operation({
    summary: "Save one memory. It folds into a restatement, retires what it corrects, or opens a conflict.",
    permission: "write",
    input: SaveInput,
    output: SaveResult,
    run: onDemand(save, "save"),
  }),
  saveMany: operation({
    summary: "Save up to 1,000 memories, all or none.",
    permission: "write",
    input: SaveManyInput,
    output: SaveManyResult,
    run: onDemand(save, "saveMany"),
  }),
  get: operation({
    summary: "Get a memory and its links, by id or URI.",
    permission: "read",
    input: MemoryInput,
    output: LinkedMemory,
    run: onDemand(get, "get"),
  }),
  update: operation({
    summary: "Change a memory's text or fields. The earlier version is kept as a revision.",
    permission: "write",
    input: UpdateInput,
    output: UpdatedMemory,
    run: onDemand(edit, "update"),
  }),
  list: operation({
    summary: "List memories, with filters and paging.",
    permission: "read",
    input: ListInput,
    output: MemoryPage,
    run: withNamesakeNotice(onDemand(list, "list")),
  }),
  forget: operation({
    summary: "Archive a memory. It stops being recalled, and can be restored.",
    permission: "write",
    input: MemoryInput,
    output: ForgottenMemory,
    run: onDemand(edit, "forget"),
  }),
  restore: operation({
    summary: "Make an archived or superseded memory current again.",
    permission: "write",
    input: MemoryInput,
    output: Memory,
    run: onDemand(edit, "restore"),
  }),
  supersede: operation({
    summary: "Retire an outdated memory in favour of a newer one.",
    permission: "write",
    input: SupersedeInput,
    output: Memory,
    run: onDemand(edit, "supersede"),
  }),
  pin: operation({
    summary: "Pin a memory, so that every session's context has it, or unpin it.",
    permission: "write",
    input: PinInput,
    output: Memory,
    run: onDemand(edit, "pin"),
  }),
  add: operation({
    summary: "Store a conversation's new messages, and the memories drawn from them. Returns what changed.",
    permission: "write",
    input: AddInput,
    output: AddResult,
    run: onDemand(add, "add"),
  }),
  ingest: operation({
    summary: "Store a conversation's turns. A repeated session and ref is ignored.",
    permission: "write",
    input: IngestInput,
    output: IngestResult,
    run: onDemand(ingest, "ingest"),
  }),
  extract: operation({
    summary: "Pick the decisions, preferences and fixes out of messages. Stores nothing.",
    permission: "read",
    input: ExtractInput,
    output: ExtractResult,
    run: async (engine, input) => (await import("../../engine/capture/ingest.ts")).extract(engine, input),
  }),
  getMany: operation({
    summary: "Get up to 1,000 memories by id, without counting that as use. Unknown ids are left out.",
    permission: "read",
    input: IdsInput,
    output: FetchedMemories,
    run: onDemand(get, "getMany"),
  }),
};

export const itemOperations = {
  putItems: operation({
    summary: "Store or delete up to 1,000 JSON values under keys of your own, all or none. They are never merged.",
    permission: "write",
    input: PutItemsInput,
    output: PutItemsResult,
    run: onDemand(items, "putItems"),
  }),
  getItem: operation({
    summary: "Get the item under a path and a key, or null.",
    permission: "read",
    input: GetItemInput,
    output: GetItemResult,
    run: onDemand(items, "getItem"),
  }),
  searchItems: operation({
    summary: "List the items under a path that pass a filter, ranked if there is a query.",
    permission: "read",
    input: SearchItemsInput,
    output: ItemList,
    run: onDemand(items, "searchItems"),
  }),
  listItemPaths: operation({
    summary: "List the paths that hold items.",
    permission: "read",
    input: ItemPathsInput,
    output: ItemPaths,
    run: onDemand(items, "listItemPaths"),
  }),
};

// Runs an operation: checks permission, validates and redacts the input, then calls the handler here or on a server.
import type { Engine, Invoke } from "../engine/core/engine.ts";
import { findMemory, mayEdit } from "../engine/core/records.ts";
import { worktreeWithSharedFiles } from "../engine/core/shared-files.ts";
import { teamOf } from "../engine/core/team.ts";
import { viewing } from "../engine/write/viewing.ts";
import { type Ability, isAble } from "../model/access.ts";
import { type AddInput, textOf } from "../model/add.ts";
import { quote, TenaxError } from "../model/errors.ts";
import { isIdPrefix, RECORDS_WITH_IDS, type RecordWithId } from "../model/ids.ts";
import { LIMITS } from "../model/limits.ts";
import { parse } from "../model/parse.ts";
import type { IngestInput } from "../model/session.ts";
import { REDACTED, Redactor, redact, redactDeep } from "../text/redact.ts";
import { inTurn } from "../util/async.ts";
import type { Operation } from "./operation.ts";
import type { OperationName } from "./table.ts";

/** These fields refer to records. They are not redacted, since one is stored only if it names an existing record. */
const REFERENCES = ["id", "by", "source", "target", "parent", "path", "supersedes"];
/** `pushChanges` redacts its records itself, since a replica must learn of each change to one. */
const UNREDACTED = [...REFERENCES, "records"];

const MOST_CONVERSATIONS = 1000;

// What a role needs for each operation. The engine and the store decide which namespaces a caller reaches.

// biome-ignore format: one line for each ability
const WRITES: Partial<Record<Ability, OperationName[]>> = {
  // Its handler checks each record by what that changes.
  read: ["pushChanges"],
  add: ["add", "save", "saveMany", "putItems", "ingest", "recordConversation", "relate", "giveFeedback", "findPurged", "startSession", "endSession", "endActiveSession", "handoff"],
  editOwn: ["update", "forget", "restore", "supersede", "pin", "wrong"],
  edit: ["resolveConflict", "settleReview", "undo", "unrelate", "addAlias", "forgetMany", "changeMany", "publish", "clearHandoff", "removeFromProfile"],
};

/** What a team's replica can answer while the server is away. The "merged" reads also cover the user's private memories. */
// biome-ignore format: one line for each kind
const OFFLINE: Record<"merged" | "plain", OperationName[]> = {
  merged: ["search", "recall", "recallFiles", "context", "list", "timeline", "prioritise", "getMany"],
  plain: [
    "get", "history", "status", "extract", "readTurn", "listConflicts", "resumeSession", "listSessions", "sessionChain", "listTranscripts", "readTranscript", "getItem", "searchItems", "listItemPaths", "findPurged",
    "add", "save", "saveMany", "putItems", "ingest", "recordConversation", "relate", "unrelate", "startSession", "endSession", "endActiveSession", "handoff", "clearHandoff",
    "update", "forget", "restore", "supersede", "pin", "wrong", "resolveConflict",
  ],
};

/** These read through other operations, each of which goes to a team's server or the shared files by itself. */
const DELEGATING: OperationName[] = ["explainPrompt"];

/** A write that is not listed needs "manage", the highest ability. */
export function abilityFor(name: OperationName, { permission }: Operation): Ability {
  if (permission === "read") return "read";
  return (Object.keys(WRITES) as Ability[]).find((ability) => WRITES[ability]?.includes(name)) ?? "manage";
}

function refusal({ rights }: Engine, what: string): TenaxError {
  return new TenaxError("forbidden", `The role ${rights.roles.join(" within ")} may not ${what}.`);
}

function permit(engine: Engine, name: OperationName, operation: Operation): void {
  if (operation.local && engine.remote)
    throw new TenaxError("forbidden", `${name} works only on the machine that it is run on.`);
  if (operation.permission === "write" && engine.readOnly)
    throw new TenaxError(
      "forbidden",
      `This ${engine.remote ? "caller is" : "memory was opened"} read-only, and may not write.`,
    );
  if (!isAble(engine.rights, abilityFor(name, operation))) throw refusal(engine, `call ${name}`);
}

interface Edits {
  id?: string;
  supersedes?: string | string[];
  memories?: Edits[];
}

/** A role without "edit" may change or replace only what its own agent saved. */
async function permitEdits(engine: Engine, name: OperationName, input: Edits): Promise<void> {
  const { rights } = engine;
  if (isAble(rights, "edit")) return;
  const replaced = [input, ...(input.memories ?? [])].flatMap(({ supersedes = [] }) => supersedes);
  for (const reference of WRITES.editOwn?.includes(name) ? [input.id as string] : replaced) {
    const { memory } = await findMemory(engine, reference);
    if (!mayEdit(engine, memory))
      throw refusal(engine, isAble(rights, "editOwn") ? "change what another agent saved" : "replace a memory");
  }
}

/** For each open store, the redactors of the latest ingested conversations that held a secret. */
const redactors = new WeakMap<object, Map<string, Redactor>>();

/** What was removed from one turn is removed from the later ones too, also from those of a later call. */
async function withoutRepeats(
  { embeddings, principal }: Engine,
  name: OperationName,
  input: Record<string, unknown>,
): Promise<Record<string, unknown>> {
  if (name !== "ingest" && name !== "add") return input;
  const { namespace, session, turns, messages } = input as IngestInput & AddInput;
  const known = redactors.get(embeddings) ?? new Map<string, Redactor>();
  redactors.set(embeddings, known);
  const key = JSON.stringify([principal, namespace, session]);
  const redactor = known.get(key) ?? new Redactor();
  const said = name === "add" ? messages.map((each) => ({ ...each, parts: undefined, content: textOf(each) })) : turns;
  const clean = await inTurn<{ content: string }, object>(said, async (each) => ({
    ...each,
    content: await redactor.redact(each.content),
  }));
  if (redactor.hasLearned) known.set(key, redactor);
  if (known.size > MOST_CONVERSATIONS) known.delete(known.keys().next().value as string);
  return { ...input, [name === "add" ? "messages" : "turns"]: clean };
}

/** Redacts every field of a write's input, so that no handler that writes ever sees a secret. */
async function redacted(input: Record<string, unknown>): Promise<object> {
  const { namespace } = input;
  // Redacted, two such names would become one namespace.
  if (typeof namespace === "string" && (await redact(namespace)) !== namespace) {
    throw new TenaxError("invalid_input", "namespace looks like a secret, and cannot be stored. Pick another name.");
  }
  const kept = Object.entries(input).filter(([field]) => UNREDACTED.includes(field));
  const others = Object.entries(input).filter(([field]) => !UNREDACTED.includes(field));
  return { ...(await redactDeep(Object.fromEntries(others))), ...Object.fromEntries(kept) };
}

/** Their results say when a secret was taken out of their input. */
const REPORTS_REDACTION: OperationName[] = ["save", "update", "wrong", "resolveConflict", "settleReview"];

const redactionsIn = (input: object): number => JSON.stringify(input).split(REDACTED).length - 1;

type Fields = Record<string, unknown>;

/** The kinds of record that a field's id can be of. */
const ID_FIELDS = new Map<string, readonly RecordWithId[]>([
  ...["id", "ids", "by", "anchor", "source", "target", "supersedes"].map((field) => [field, ["memory"]] as const),
  ...["session", "parent", "follows", "excludeSession"].map((field) => [field, ["session"]] as const),
  ...["around", "sourceTurn"].map((field) => [field, ["turn"]] as const),
]);

/** Where an operation means something else by one of those fields. With no kind, the value is passed on as it is. */
const OTHER_ID_FIELDS: Partial<Record<OperationName, Record<string, readonly RecordWithId[]>>> = {
  endSession: { id: ["session"] },
  clearHandoff: { id: ["session"] },
  resolveConflict: { id: ["conflict"] },
  unrelate: { id: ["link"] },
  readTurn: { id: ["turn"] },
  deleteTurns: { ids: ["turn"] },
  inspect: { id: RECORDS_WITH_IDS },
  add: { session: [] },
  ingest: { session: [] },
  revokeToken: { id: [] },
  share: { ids: [] },
};

/** Replaces each prefix of an id with the whole id, so that no handler has to know of prefixes. */
async function withWholeIds(
  engine: Engine,
  name: OperationName,
  input: Fields,
  named = input.namespace,
): Promise<Fields> {
  const whole = { ...input };
  for (const [field, value] of Object.entries(input)) {
    const kinds = OTHER_ID_FIELDS[name]?.[field] ?? ID_FIELDS.get(field) ?? [];
    if (kinds.length === 0 || ![value].flat().some(isIdPrefix)) continue;
    const { wholeId } = await import("../engine/core/id-prefixes.ts");
    const expand = async (given: unknown): Promise<unknown> =>
      isIdPrefix(given) ? wholeId(engine, kinds, given, named as string | undefined) : given;
    whole[field] = await (Array.isArray(value) ? inTurn(value, expand) : expand(value));
  }
  if (name === "saveMany")
    whole.memories = await inTurn(input.memories as Fields[], (draft) => withWholeIds(engine, "save", draft, named));
  return whole;
}

async function run(
  opened: Engine,
  name: OperationName,
  operation: Operation,
  given: unknown,
  validatesReads: boolean,
): Promise<unknown> {
  permit(opened, name, operation);
  const validates = validatesReads || operation.permission === "write";
  const parsed = (validates ? parse(operation.input, given ?? {}) : given) as Record<string, unknown>;
  // Outside a repository, an agent's write goes to the project that its hooks made for the folder.
  const caller = parsed.agent && !opened.workspace ? opened.with({ workspace: "existing" }) : opened;
  const isRedacted = operation.permission === "write" && !operation.verbatim;
  const input = isRedacted ? await redacted(await withoutRepeats(caller, name, parsed)) : parsed;
  const staysHere = operation.local || DELEGATING.includes(name);
  const team = staysHere ? undefined : await teamOf(caller, parsed.namespace as string | undefined, name);
  const runHere = async (asker: Engine, fields: Fields, handler = operation.run): Promise<unknown> => {
    // A replica's engine has the token's rights too.
    permit(asker, name, operation);
    const engine = await viewing(asker);
    const whole = await withWholeIds(engine, name, fields);
    await permitEdits(engine, name, whole);
    return handler(engine, whole);
  };
  const serve = async (fields: Fields, handler?: Operation["run"]): Promise<unknown> => {
    if (!team) return runHere(caller, fields, handler);
    return (await import("../engine/sync/team/call.ts")).callForTeam(caller, team, {
      ...{ name, input: fields, isWrite: operation.permission === "write", runHere },
      offline: (["merged", "plain"] as const).find((kind) => OFFLINE[kind].includes(name)),
      runOnServer: () => operation.runAsClient?.(caller, team, fields) ?? team.call(name, fields),
    });
  };
  const worktree = staysHere ? undefined : worktreeWithSharedFiles(caller);
  const call = { name, operation, input: input as Fields, isOnServer: team !== undefined, serve };
  const result = await (worktree
    ? (await import("./shared-files.ts")).serveWithFiles(caller, worktree, call)
    : serve(input as Fields));
  const isReported = REPORTS_REDACTION.includes(name) && redactionsIn(input) > redactionsIn(parsed);
  return isReported ? { ...(result as object), redacted: true } : result;
}

/** The short reads that agents make all the time. */
const PREFETCHING: OperationName[] = ["search", "recall", "recallFiles", "get", "getMany"];

/** Calls of one kind look up the same namespaces. The input has yet to be validated. */
function kindOf({ principal, rights, config, cwd }: Engine, name: OperationName, input: unknown): string {
  const given = (input as Fields | undefined)?.namespace;
  const namespace = typeof given === "string" ? given.slice(0, LIMITS.nameBytes) : config.namespace;
  return JSON.stringify([name, principal, rights.agent, namespace, cwd]);
}

/**
 * A hook without the daemon passes a smaller table, and turns `validatesReads` off. Its reads' inputs are made by the
 * engine and checked by the compiler, and building a process's first schema would add a tenth to its time.
 */
export function dispatcherFor(
  table: Partial<Record<OperationName, Operation>>,
  { validatesReads = true } = {},
): Invoke<OperationName> {
  return async (engine, name, input) => {
    const operation = Object.hasOwn(table, name) ? table[name] : undefined;
    if (!operation) throw new TenaxError("invalid_input", `There is no operation ${quote(String(name))}.`);
    const call = (): Promise<unknown> => run(engine, name, operation, input, validatesReads);
    return PREFETCHING.includes(name) ? engine.store.prefetching(kindOf(engine, name, input), call) : call();
  };
}

// Recalls the memories about a file: those that have it in `files`, or name it. It runs on every read that an agent
// makes, so it uses only the keyword index.
import { hasExpired, isCommit, isSavedOnPurpose, newestFirst, REVERT, type StoredMemory } from "../../model/memory.ts";
import type { RecallFilesInput, RecallFilesResult } from "../../model/search.ts";
import { keyOf } from "../../store/search-index.ts";
import { terms } from "../../text/terms.ts";
import { inTurn } from "../../util/async.ts";
import { otherAuthor } from "../core/audience.ts";
import type { Engine } from "../core/engine.ts";
import { forReading } from "../core/namespaces.ts";
import { counterFor, Envelope } from "./envelope.ts";
import { type Found, load } from "./found.ts";
import { knownTest } from "./known.ts";
import { type PartitionReader, readersOf } from "./partitions.ts";
import { addMemories, cameFrom } from "./recall.ts";
import { markConflicts, markStale } from "./search.ts";
import { strengthOf } from "./strength.ts";

const MAX_MEMORIES = 5;
const MAX_COMMITS = 2;
/** For each way to spell a path, the latest so many entries are examined. */
const CANDIDATES = 100;

const nameOf = (path: string): string => path.slice(path.lastIndexOf("/") + 1);
const normalised = (path: string): string => path.replaceAll("\\", "/").replace(/^(?:\.\/)+/, "");

/** `src/db/pool.ts`, `db/pool.ts` and `pool.ts`. */
function spellingsOf(path: string): string[] {
  return path.split("/").map((_, index, segments) => segments.slice(index).join("/"));
}

/** Whether the text has the path, or an end of it that is no part of another path or word. */
function namesFile(text: string, path: string): boolean {
  // "test" or "build" alone is a word, even where a script has that name.
  const spellings = spellingsOf(path).filter((spelling) => /[./]|^\p{Lu}\p{Ll}+file$/u.test(spelling));
  return spellings.some((spelling) => {
    const pieces = text.replaceAll("\\", "/").split(spelling);
    return pieces.slice(1).some((after, index) => {
      const before = (pieces[index] as string).slice(-3).replace(/\.\/$/, "");
      return !/[\w./-]$/.test(before) && !/^(?:[\w/-]|\.\w)/.test(after);
    });
  });
}

/** A bare `index.ts` that was resolved to another file when it was saved is about that file. */
function isAbout({ files, content, package: folder }: StoredMemory, path: string): boolean {
  const namesakes = files.map(normalised).filter((file) => nameOf(file) === nameOf(path));
  if (namesakes.includes(path)) return true;
  if (folder && !path.startsWith(`${folder}/`) && !content.includes(path)) return false;
  return namesakes.length === 0 && namesFile(content, path);
}

/** The entries that have the path or an end of it as a term, and those that have every part of the file's name. */
async function candidateKeys({ index }: PartitionReader, path: string): Promise<number[]> {
  const whole = spellingsOf(path).flatMap((spelling) => (/[./]/.test(spelling) && terms(spelling)[0]) || []);
  const parts = [...new Set(nameOf(path).split(".").flatMap(terms))];
  const [first = [], ...others] = await index.postings("current", parts);
  const sets = others.map((postings) => new Set(postings));
  const withAllParts = first.filter((posting) => sets.every((set) => set.has(posting))).slice(-CANDIDATES);
  return [...(await index.postings("current", [...new Set(whole)], CANDIDATES)).flat(), ...withAllParts].map(keyOf);
}

/** What was pinned, saved or said goes before what capture observed. A few commits come last. */
function bestFirst({ clock, config }: Engine, found: readonly Found[]): Found[] {
  const priority = ({ memory }: Found): number => {
    const { pinned, origin } = memory as StoredMemory;
    const strength = strengthOf(memory as StoredMemory, 0, clock(), config.tuning);
    return 4 * Number(pinned) + 2 * Number(origin === "said" || isSavedOnPurpose({ origin })) + strength;
  };
  const commits = found.filter(({ memory }) => memory && isCommit(memory));
  // A revert warns of what was tried, and a commit to few files says the most of each.
  const breadth = ({ memory }: Found): number => (memory?.tags.includes(REVERT) ? 0 : memory?.files.length || 100);
  commits.sort((a, b) => breadth(a) - breadth(b) || newestFirst(a.record, b.record));
  const others = found.filter((each) => !commits.includes(each));
  return [...others.sort((a, b) => priority(b) - priority(a)), ...commits.slice(0, MAX_COMMITS)];
}

export async function recallFiles(engine: Engine, input: RecallFilesInput): Promise<RecallFilesResult> {
  const paths = input.files.map(normalised);
  const { namespaces } = await forReading(engine, input);
  const readers = await readersOf(engine, namespaces, { statuses: ["active"] }, "memories");
  const leads = await inTurn(readers, async (reader) => {
    const keys = new Set((await inTurn(paths, (path) => candidateKeys(reader, path))).flat());
    return (await reader.index.entries([...keys])).map((entry) => ({ entry, reader, scored: undefined }));
  });
  const unranked = { readers, scored: [], relevance: async () => [] };
  const isKnown = knownTest(input.known);
  const isNew = (each: Found): boolean =>
    !input.exclude?.includes(each.record.id) &&
    !cameFrom(input.excludeSession, each) &&
    !isKnown(each.record.content, each.memory);
  const about = (await load(engine, unranked, leads.flat())).filter(
    ({ memory }) =>
      memory &&
      !hasExpired(memory, engine.clock()) &&
      paths.some((path) => isAbout(memory, path)) &&
      // Another person's preference is no rule for this one's agent.
      !(memory.category === "preference" && otherAuthor(engine, memory)),
  );
  const found = bestFirst(engine, about.filter(isNew)).slice(0, MAX_MEMORIES);
  if (found.length === 0) return { text: "", tokens: 0, hits: [], files: [] };

  // This also adds the other side of each conflict, so that the older of two statements is never given alone.
  await markConflicts(engine, unranked, found);
  const disputed = found.filter(({ conflicts }) => conflicts).sort((a, b) => newestFirst(a.record, b.record));
  const picked = [...found.filter(({ conflicts }) => !conflicts), ...disputed].filter(isNew);
  await markStale(engine, picked);
  const envelope = new Envelope(await counterFor(engine), input.budget);
  const hits = addMemories(
    envelope,
    picked.map((each) => ({ ...each, relevance: 1, foundBy: "keyword" })),
  );
  const given = picked.flatMap(({ memory }) => (memory && hits.some(({ id }) => id === memory.id) ? memory : []));
  const files = input.files.filter((file) => given.some((memory) => isAbout(memory, normalised(file))));
  return { ...envelope.seal(), hits, files };
}

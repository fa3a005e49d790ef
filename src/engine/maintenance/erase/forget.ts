import { type ForgetManyInput, type Forgotten, MOST_NAMED } from "../../../model/erase.ts";
import { TenaxError } from "../../../model/errors.ts";
import type { StoredMemory } from "../../../model/memory.ts";
import type { NamespaceReader } from "../../../store/store.ts";
import { tiersOf } from "../../../text/shorten.ts";
import { authorOf, type Engine } from "../../core/engine.ts";
import { target } from "../../core/namespaces.ts";
import { pagesOf } from "../../core/pages.ts";
import { filterOf, referenceTimeOf } from "../../search/filter.ts";
import { archiving } from "../../write/edit.ts";
import { summariesOf } from "../../write/revise.ts";

/** In one namespace and one transaction, so that one undo takes all of it back. */
export async function forgetMany(engine: Engine, input: ForgetManyInput): Promise<Forgotten> {
  const { namespace: given, dryRun = false, now, ...filters } = input;
  if (
    Object.values(filters)
      .flat()
      .every((value) => value === undefined)
  )
    throw new TenaxError(
      "invalid_input",
      "Say what to forget: a memory's id, or a filter such as a date or a category.",
    );
  const { name, namespace } = await target(engine, given);
  const filter = await filterOf(engine, namespace ? [namespace] : [], filters, await referenceTimeOf(engine, now));
  const statuses = filter.statuses?.filter((status) => status !== "archived");
  const result: Forgotten = { dryRun, namespace: name, archived: 0, memories: [] };
  if (!namespace || statuses?.length === 0) return result;

  const counted = new Set<string>();
  const forEachMatch = async (
    reader: NamespaceReader,
    act?: (memory: StoredMemory) => Promise<void>,
  ): Promise<void> => {
    for await (const page of pagesOf(reader, { ...filter, statuses })) {
      // A summary is archived along with its source, whether or not it matches.
      const ids = page.map(({ id }) => id);
      const quoting = (await summariesOf(reader, ids)).filter(({ status }) => status === "active");
      for (const memory of [...page, ...quoting]) {
        if (counted.has(memory.id)) continue;
        counted.add(memory.id);
        if (++result.archived <= MOST_NAMED)
          result.memories.push({ id: memory.id, abstract: tiersOf(memory).abstract });
        await act?.(memory);
      }
    }
  };
  if (dryRun) await forEachMatch(engine.store.read(namespace.id));
  else
    await engine.store.write(namespace.id, authorOf(engine), (writer) =>
      forEachMatch(writer, async ({ id }) => {
        // Read again, since it may have gone with its source.
        const memory = await writer.memories.byId(id);
        if (memory) await archiving(memory, writer);
      }),
    );
  return result;
}

// Checks another tool's records, and finds each one's namespace.
import { Incoming } from "../../model/incoming.ts";
import type { Namespace } from "../../model/namespace.ts";
import { withoutNulls } from "../../model/parse.ts";
import { openSource } from "../../providers/sources/open.ts";
import type { Item, ReadOptions, Source } from "../../providers/sources/source.ts";
import { addressed } from "../access/audience.ts";
import type { Aliases } from "../remember/enrich.ts";
import { cleaned } from "./clean.ts";
import { Converter } from "./convert.ts";
import { forDeclared, named } from "./destinations.ts";
import type { Arrival, Feed, Run } from "./run.ts";

async function* stepsOf(run: Run, source: Source): AsyncIterable<Arrival | undefined> {
  const converter = new Converter(run);
  const destinations = new Map<string | undefined, { namespace: Namespace; aliases: Aliases }>();
  const destinationOf = async (incoming: Incoming) => {
    const isDeclaration = incoming.kind === "namespace";
    const known = isDeclaration ? undefined : destinations.get(incoming.namespace);
    if (known) return known;
    const namespace = await (isDeclaration
      ? forDeclared(run, incoming)
      : named(run, run.input.namespace ?? incoming.namespace));
    const destination = { namespace, aliases: await run.engine.store.read(namespace.id).entities.aliases() };
    destinations.set(incoming.namespace, destination);
    converter.direct(incoming.namespace, namespace, isDeclaration ? incoming.id : undefined);
    return destination;
  };
  const arrivalOf = async (item: Item & { record: object }): Promise<Arrival | undefined> => {
    const incoming = await cleaned(Incoming, withoutNulls(item.record));
    const { namespace, aliases } = await destinationOf(incoming);
    if (incoming.kind === "namespace") return undefined;
    const converted = await converter.convert(incoming, aliases);
    if (converted.kind === "memory") converted.record = addressed(converted.record, namespace);
    return { position: item.position, countsAs: incoming.kind, namespace, ...converted } as Arrival;
  };
  for await (const item of source.items()) {
    const label = { position: item.position, countsAs: "record" in item ? item.record.kind : item.kind };
    yield "record" in item
      ? await arrivalOf(item).catch((error) => run.skipFor(error, label))
      : run.skip(label, item.skipped);
  }
}

export async function foreignFeed(path: string, options: ReadOptions): Promise<Feed> {
  const source = await openSource(path, options);
  return {
    format: source.format,
    items: () => source.items(),
    steps: (run) => stepsOf(run, source),
    close: async () => source.close?.(),
  };
}

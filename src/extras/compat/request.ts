// What the predecessors' routes share: reading a request, and finding the memories that it names.
import type { Context } from "hono";
import * as z from "zod/mini";
import { quote, TenaxError } from "../../model/errors.ts";
import * as field from "../../model/fields.ts";
import { LIMITS } from "../../model/limits.ts";
import type { Selection } from "../../model/namespace.ts";
import { parse, withoutNulls } from "../../model/parse.ts";
import type { Hit } from "../../model/search.ts";
import type { Output, Tenax } from "../../operations/client.ts";
import { bodyOf } from "../../operations/http/request.ts";
import { inTurn } from "../../util/async.ts";

type Shape = z.core.$ZodShape;
type Fields<Of extends Shape> = z.output<z.ZodMiniObject<Of>>;
type Part = "body" | "query";

export class BadField extends TenaxError {
  readonly location: (string | number)[];

  /** `parse` begins its message with the field's path, or with "The input". */
  constructor(part: Part, { code, message }: TenaxError) {
    super(code, message);
    const path = /^[a-z]\S*/.exec(message)?.[0].match(/\w+/g) ?? [];
    this.location = [part, ...path.map((key) => (/^\d+$/.test(key) ? Number(key) : key))];
  }
}

const isRecord = (value: unknown): value is object =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export function fields<Of extends Shape>(shape: Of): z.ZodMiniType<Fields<Of>> {
  return z.pipe(
    z.transform((value): unknown => (isRecord(value) ? withoutNulls(value) : value)),
    z.object(shape) as z.ZodMiniType<Fields<Of>>,
  );
}

function read<Of extends Shape>(part: Part, shape: Of, value: unknown): Fields<Of> {
  try {
    return parse(fields(shape), value);
  } catch (error) {
    throw error instanceof TenaxError ? new BadField(part, error) : error;
  }
}

export async function body<Of extends Shape>(c: Context, shape: Of): Promise<Fields<Of>> {
  return read("body", shape, await bodyOf(c));
}

export function query<Of extends Shape>(c: Context, shape: Of): Fields<Of> {
  return read("query", shape, Object.fromEntries(Object.entries(c.req.query()).filter(([, value]) => value !== "")));
}

export function param(c: Context, name: string): string {
  return c.req.param(name) as string;
}

export const [optional, usually] = [z.optional, z._default];

/** A number that is spelt out in a query string. */
export function spelt(schema: z.ZodMiniType<number, number>): z.ZodMiniType<number> {
  return z.pipe(z.transform(Number), schema);
}

export const flag = (): z.ZodMiniType<boolean> => z.stringbool("must be true or false");
export const content = (): z.ZodMiniString<string> => field.text(LIMITS.memoryBytes);
export const question = (): z.ZodMiniString<string> => field.text(LIMITS.queryBytes);
export const offset = (): z.ZodMiniNumberFormat => field.count(0, 2 ** 31 - 1);

/** Clients ask for huge amounts to mean "all", which is no fault. */
export function upTo(most: number): z.ZodMiniType<number, number> {
  return z.pipe(
    field.count(1, Number.MAX_SAFE_INTEGER),
    z.transform((asked) => Math.min(asked, most)),
  );
}

/** For the optional texts that forms and clients send empty. */
export function label(): z.ZodMiniOptional<z.ZodMiniType<string | undefined>> {
  return z.optional(
    z.pipe(
      z.transform((value): unknown => (value === "" ? undefined : value)),
      z.optional(field.name()) as z.ZodMiniType<string | undefined>,
    ),
  );
}

/** By method and path, the first match winning. A handler gives its data, or a whole response. */
export type Routes = Record<
  `${"GET" | "POST" | "PUT" | "DELETE"} /${string}`,
  (c: Context, tenax: Tenax) => Promise<unknown>
>;

export interface Predecessor {
  routes: Routes;
  succeed(c: Context, data: unknown): Response;
  fail(c: Context, error: TenaxError): Response;
}

export type Fetched = Output<"getMany">["memories"][number];

/** One namespace alone, or without one all that the caller may read. */
export function reading(namespace?: string): Selection {
  return namespace === undefined ? { allProjects: true } : { namespace, includeGlobal: false };
}

/** Some clients cannot name a namespace at all, so a token that is limited to some writes to the first of them. */
export async function homeOf<Usual>(tenax: Tenax, usual: Usual): Promise<string | Usual> {
  return (await tenax.whoAmI()).namespaces?.[0] ?? usual;
}

/** Maintenance covers each namespace that the caller may write to. */
export async function inEachWritable<Result>(
  tenax: Tenax,
  work: (namespace: string) => Promise<Result>,
): Promise<Result[]> {
  const { namespaces } = await tenax.listNamespaces();
  return inTurn(
    namespaces.filter(({ access }) => access !== "read"),
    ({ name }) => work(name),
  );
}

export async function fetched(tenax: Tenax, records: readonly { id: string }[]): Promise<Fetched[]> {
  return (await tenax.getMany({ ids: records.map(({ id }) => id) })).memories;
}

export async function withMemories(tenax: Tenax, hits: readonly Hit[]): Promise<{ hit: Hit; memory: Fetched }[]> {
  const memories = new Map((await fetched(tenax, hits)).map((memory) => [memory.id, memory]));
  return hits.flatMap((hit) => {
    const memory = memories.get(hit.id);
    return memory ? { hit, memory } : [];
  });
}

/** For predecessors that delete for good: an archived memory is reported as not found. */
export async function undeleted(tenax: Tenax, id: string, shownAs = id): Promise<Fetched> {
  const [memory] = await fetched(tenax, [{ id }]);
  if (memory && memory.status !== "archived") return memory;
  throw new TenaxError("not_found", `There is no memory ${quote(shownAs)}.`);
}

/** The start of a list that is given a page at a time. */
export async function firstOf<Item>(
  count: number,
  page: (range: { offset: number; limit: number }) => Promise<Item[]>,
): Promise<Item[]> {
  const items: Item[] = [];
  for (let offset = 0; offset < count && items.length === offset; offset += LIMITS.results)
    items.push(...(await page({ offset, limit: Math.min(count - offset, LIMITS.results) })));
  return items;
}

export function sum<Item>(items: readonly Item[], amountOf: (item: Item) => number): number {
  return items.reduce((total, item) => total + amountOf(item), 0);
}

export function mean<Item>(items: readonly Item[], amountOf: (item: Item) => number): number | null {
  return items.length === 0 ? null : sum(items, amountOf) / items.length;
}

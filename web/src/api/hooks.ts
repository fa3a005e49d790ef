import { keepPreviousData, QueryClient, type UseQueryResult, useQuery } from "@tanstack/react-query";
import { messageOf } from "../../../src/model/errors.ts";
import { dismiss, toast } from "../ui/toasts.tsx";
import { ApiError, call, type Input, isPassing, type OperationName, type Output, read } from "./client.ts";

/** The event stream invalidates queries, so they seldom need to expire by time. */
export const queries = new QueryClient({
  defaultOptions: {
    queries: { staleTime: 30_000, networkMode: "always", retry: (tries, error) => tries < 1 && isPassing(error) },
  },
});

export interface ReadOptions {
  enabled?: boolean;
  /** Shows the last answer until the next is there, as for a search that is being typed. */
  keepPrevious?: boolean;
  /** For what changes without an event. */
  everyMs?: number;
}

/** Calls an operation that reads, and again whenever the store changes. */
export function useRead<Name extends OperationName>(
  name: Name,
  input: Input<Name>,
  { enabled, keepPrevious, everyMs }: ReadOptions = {},
): UseQueryResult<Output<Name>> {
  return useQuery<Output<Name>>({
    queryKey: [name, input],
    queryFn: ({ signal }) => read(name, input, { signal }),
    placeholderData: keepPrevious ? keepPreviousData : undefined,
    refetchInterval: everyMs,
    enabled,
  });
}

export interface Outcome<Result> {
  /** What the toast says. */
  done?: string | ((result: Result) => string);
  /** Gives the toast an Undo button. It may run again after a failure. A string that it returns says what it left. */
  undo?(result: Result): Promise<unknown>;
}

export function announce<Result>(result: Result, { done, undo }: Outcome<Result>): void {
  const text = typeof done === "function" ? done(result) : done;
  if (text) toast({ text, undo: undo && (() => void takeBack(() => undo(result), text)) });
}

/** Runs a write, says how it went, and refreshes the page. Undefined when it failed. */
export async function act<Result>(
  work: () => Promise<Result>,
  outcome: Outcome<Result> = {},
): Promise<Result | undefined> {
  try {
    const result = await work();
    announce(result, outcome);
    return result;
  } catch (error) {
    const retry = isPassing(error) ? () => void act(work, outcome) : undefined;
    toast({ text: messageOf(error), isError: true, retry });
    return undefined;
  } finally {
    void queries.invalidateQueries();
  }
}

/** Runs an Undo. One that may work the next time stays on offer, and names what was `done`. */
export async function takeBack(undo: () => Promise<unknown>, done: string): Promise<void> {
  dismiss(({ about }) => about === undo);
  try {
    const said = await undo();
    toast({ text: typeof said === "string" ? said : "Undone." });
  } catch (error) {
    const again = isPassing(error) && {
      text: `Undo of “${done.replace(/\.$/, "")}”: ${messageOf(error)}`,
      undo: () => void takeBack(undo, done),
      about: undo,
      stays: true,
    };
    toast({ text: messageOf(error), isError: true, ...again });
  } finally {
    void queries.invalidateQueries();
  }
}

/** The server did it before, and no longer has its answer. */
const APPLIED_ALREADY = 410;

/**
 * An `undo` for `act`, from what an operation says of how to take it back. It takes back all that it can, and returns
 * what there is to say of the rest.
 */
export async function undoWrites(writes: readonly Input<"undo">[]): Promise<string | undefined> {
  const [reasons, refusals]: [string[], unknown[]] = [[], []];
  for (const write of writes) {
    try {
      const { left } = await call("undo", write);
      reasons.push(...left.map(({ abstract, reason }) => `“${abstract}”: ${reason}`));
    } catch (error) {
      if (isPassing(error)) throw error;
      if (!(error instanceof ApiError && error.status === APPLIED_ALREADY)) refusals.push(error);
    }
  }
  if (refusals.length > 0 && refusals.length === writes.length) throw refusals[0];
  const [first, ...more] = [...reasons, ...refusals.map((error) => `one part: ${messageOf(error)}`)];
  return first && `Undone, except ${first}${more.length > 0 ? ` ${more.length} more could not be undone.` : ""}`;
}

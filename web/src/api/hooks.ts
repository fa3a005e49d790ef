import { keepPreviousData, QueryClient, type UseQueryResult, useQuery } from "@tanstack/react-query";
import { messageOf } from "../../../src/model/errors.ts";
import { toast } from "../ui/toasts.tsx";
import { ApiError, call, type Input, type OperationName, type Output } from "./client.ts";

const isPassing = (error: Error): boolean => error instanceof ApiError && (error.status === 0 || error.status >= 500);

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
    queryFn: ({ signal }) => call(name, input, { signal }),
    placeholderData: keepPrevious ? keepPreviousData : undefined,
    refetchInterval: everyMs,
    enabled,
  });
}

export interface Outcome<Result> {
  /** What the toast says. */
  done?: string | ((result: Result) => string);
  /** Gives the toast an Undo button. */
  undo?(result: Result): Promise<unknown>;
}

/** Runs a write, says how it went, and refreshes the page. Undefined when it failed. */
export async function act<Result>(
  work: () => Promise<Result>,
  { done, undo }: Outcome<Result> = {},
): Promise<Result | undefined> {
  try {
    const result = await work();
    const takeBack = undo && (() => void act(() => undo(result), { done: "Undone." }));
    if (done) toast({ text: typeof done === "string" ? done : done(result), undo: takeBack });
    return result;
  } catch (error) {
    toast({ text: messageOf(error), isError: true });
    return undefined;
  } finally {
    void queries.invalidateQueries();
  }
}

import { LIMITS } from "../../../../src/model/limits.ts";
import { useParams } from "../../shell/address.ts";

export const PAGE = 20;

/** Clamps whatever is in the URL to a whole number that the server accepts. */
export const offsetIn = (params: URLSearchParams, name: string, most = 2 ** 31 - 1): number =>
  Math.min(most, Math.max(0, Math.trunc(Number(params.get(name))) || 0));

export interface Paging {
  offset: number;
  /** One more than is shown, which tells whether there is a next page. */
  limit: number;
  /** For a `Pager`, given how many came. */
  turns(count: number): { onBack: false | (() => void); onForward: false | (() => void) };
}

export function usePaging(most: number = LIMITS.skipped): Paging {
  const [params, setParams] = useParams();
  const offset = offsetIn(params, "offset", most);
  const goTo = (next: number) => () => setParams({ offset: next > 0 ? String(next) : undefined });
  return {
    offset,
    limit: PAGE + 1,
    turns: (count) => ({
      onBack: offset > 0 && goTo(offset - PAGE),
      onForward: count > PAGE && offset + PAGE <= most && goTo(offset + PAGE),
    }),
  };
}

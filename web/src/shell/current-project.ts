import { useQuery } from "@tanstack/react-query";
import { useSyncExternalStore } from "react";
import { call } from "../api/client.ts";
import { linkedProject, onWorkplaceChange, workplaceKey } from "../api/workplace.ts";

/**
 * The name of the project where `tenax ui` was run: null if there is none, and undefined until that is known. It may
 * not be in the store yet. A write to that name creates it, bound to the folder as a command run there would bind it.
 */
export function useCurrentProject(): string | null | undefined {
  const key = useSyncExternalStore(onWorkplaceChange, workplaceKey);
  const linked = useSyncExternalStore(onWorkplaceChange, linkedProject);
  const { data, isError } = useQuery({
    queryKey: ["currentProject", key],
    queryFn: ({ signal }) => call("currentProject", {}, { signal }),
    enabled: key !== null,
  });
  if (key === null) return linked;
  return data ? data.name : isError ? null : undefined;
}

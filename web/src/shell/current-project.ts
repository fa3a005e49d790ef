import { useQuery } from "@tanstack/react-query";
import { useSyncExternalStore } from "react";
import { read } from "../api/client.ts";
import { folderKey, linkedProject, onLinkChange } from "../api/link.ts";

/**
 * The name of the project where `tenax ui` was run: null if there is none, and undefined until that is known. It may
 * not be in the store yet. A write to that name creates it, bound to the folder as a command run there would bind it.
 */
export function useCurrentProject(): string | null | undefined {
  const key = useSyncExternalStore(onLinkChange, folderKey);
  const linked = useSyncExternalStore(onLinkChange, linkedProject);
  const { data, isError } = useQuery({
    queryKey: ["currentProject", key],
    queryFn: ({ signal }) => read("currentProject", {}, { signal }),
    enabled: key !== null,
  });
  if (key === null) return linked;
  return data ? data.name : isError ? null : undefined;
}

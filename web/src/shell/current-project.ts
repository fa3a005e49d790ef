import { useQuery } from "@tanstack/react-query";
import { useSyncExternalStore } from "react";
import type { CurrentProject } from "../../../src/model/namespace.ts";
import { read } from "../api/client.ts";
import { folderKey, linkedProject, onLinkChange } from "../api/link.ts";

function useLinked(): CurrentProject | undefined {
  const key = useSyncExternalStore(onLinkChange, folderKey);
  const name = useSyncExternalStore(onLinkChange, linkedProject);
  const { data, isError } = useQuery({
    queryKey: ["currentProject", key],
    queryFn: ({ signal }) => read("currentProject", {}, { signal }),
    enabled: key !== null,
  });
  if (key === null) return { name };
  return data ?? (isError ? { name: null } : undefined);
}

/**
 * The name of the project where `tenax ui` was run: null if there is none, and undefined until that is known. It may
 * not be in the store yet. A write to that name creates it, bound to the folder as a command run there would bind it.
 */
export const useCurrentProject = (): string | null | undefined => useLinked()?.name;

/** The team's server that keeps that project, when this page shows the machine's own store instead. */
export const useTeamServer = (): string | undefined => useLinked()?.server;

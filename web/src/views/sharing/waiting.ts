import type { UseQueryResult } from "@tanstack/react-query";
import type { Unpublished } from "../../../../src/model/unpublished.ts";
import { useRead } from "../../api/hooks.ts";
import { useIsAtHome, useMachine } from "../../api/machine.ts";
import { useScope } from "../../shell/address.ts";
import { useCurrentProject } from "../../shell/current-project.ts";

/** The captured memories that wait to be shared. A project of this machine's may keep them on a team's server. */
export function useWaiting(): UseQueryResult<Unpublished> {
  const [{ namespace, selection }, current, isAtHome] = [useScope(), useCurrentProject(), useIsAtHome()];
  const named = namespace ?? current ?? undefined;
  const project = isAtHome && named !== "global" ? named : undefined;
  const fromFolder = useMachine("listUnpublished", { project }, project !== undefined);
  const fromStore = useRead("listUnpublished", selection);
  return project === undefined || fromFolder.data?.server === null ? fromStore : fromFolder;
}

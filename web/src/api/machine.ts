// Calls that work in this machine's repositories and with its remotes. Only a page that `tenax ui` opened may make them.
import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import { type MACHINE_FIELDS, type MachineOperation, machinePath } from "../../../src/model/routes.ts";
import { type Input, type Output, request } from "./client.ts";
import { useRead } from "./hooks.ts";

/** Files, git and the remotes change without an event. */
const REFRESH_MS = 10_000;

type MachineInput<Name extends MachineOperation> = { project?: string } & {
  [Field in keyof Input<Name> & (typeof MACHINE_FIELDS)[Name][number]]?: Input<Name>[Field];
};

/** Undefined until it is known. */
export function useIsAtHome(): boolean | undefined {
  const me = useRead("whoAmI", {}).data;
  return me && Boolean(me.isAtHome);
}

export async function callMachine<Name extends MachineOperation>(
  name: Name,
  body: MachineInput<Name>,
  signal?: AbortSignal,
): Promise<Output<Name>> {
  return (await request(machinePath(name), { body, signal })).json();
}

/** Asks nothing unless the page is at home. */
export function useMachine<Name extends MachineOperation>(
  name: Name,
  input: MachineInput<Name>,
  isWanted = true,
): UseQueryResult<Output<Name>> {
  const isAtHome = useIsAtHome();
  return useQuery<Output<Name>>({
    queryKey: ["machine", name, input],
    queryFn: ({ signal }) => callMachine(name, input, signal),
    refetchInterval: REFRESH_MS,
    enabled: isAtHome === true && isWanted,
  });
}

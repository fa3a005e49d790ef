// The server decides what a caller may do. These only keep the page from offering what it would refuse.
import { type Ability, isAble, type WhoAmI } from "../../../src/model/access.ts";
import { useRead } from "./hooks.ts";

export const may = (me: WhoAmI | undefined, ability: Ability): boolean =>
  me !== undefined && !me.readOnly && isAble(me, ability);

export const mayMakeTokens = (me: WhoAmI): boolean => may(me, "manage") && me.admin && !me.namespaces;

export interface Rights {
  /** The projects that a memory may be added to, or undefined for a caller who may add none. */
  addsTo: string[] | undefined;
  mayEdit(namespace: string): boolean;
  /** A record whose author is not known counts as the caller's. */
  mayErase(record: { namespace: string; principal?: string }): boolean;
}

export function useRights(): Rights {
  const [me, namespaces] = [useRead("whoAmI", {}).data, useRead("listNamespaces", {}).data?.namespaces ?? []];
  const writable = namespaces.filter(({ access }) => access !== "read").map(({ name }) => name);
  // The caller's global namespace is created by its first write.
  const hasGlobal = me?.namespaces?.includes("global") ?? true;
  return {
    addsTo: may(me, "add") ? [...new Set([...(hasGlobal ? ["global"] : []), ...writable])] : undefined,
    mayEdit: (namespace) => may(me, "edit") && writable.includes(namespace),
    mayErase({ namespace, principal = me?.principal }) {
      const access = namespaces.find(({ name }) => name === namespace)?.access;
      return may(me, "manage") && (access === "own" || (access === "write" && principal === me?.principal));
    },
  };
}

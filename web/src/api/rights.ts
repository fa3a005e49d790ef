// The server decides what a caller may do. These only keep the page from offering what it would refuse.
import { type Ability, isAble, type WhoAmI } from "../../../src/model/access.ts";
import { useRead } from "./hooks.ts";

export const may = (me: WhoAmI | undefined, ability: Ability): boolean =>
  me !== undefined && !me.readOnly && isAble(me, ability);

export const mayMakeTokens = (me: WhoAmI): boolean => may(me, "manage") && me.admin && !me.namespaces;

export interface Rights {
  /** The projects that a memory may be added to, or undefined for a caller who may add none. */
  addsTo: string[] | undefined;
  /** Also true of a project that the save would create. */
  mayAdd(namespace: string): boolean;
  mayEdit(namespace: string): boolean;
  /** A role that may add cannot always take that back. */
  mayUndo: boolean;
  /** A record whose author is not known counts as the caller's. */
  mayErase(record: { namespace: string; principal?: string }): boolean;
}

export function useRights(): Rights {
  const [me, namespaces] = [useRead("whoAmI", {}).data, useRead("listNamespaces", {}).data?.namespaces ?? []];
  const writable = namespaces.filter(({ access }) => access !== "read").map(({ name }) => name);
  const mayCreate = (name: string): boolean =>
    !namespaces.some((each) => each.name === name) && (me?.namespaces?.includes(name) ?? true);
  const mayAdd = (name: string): boolean => may(me, "add") && (writable.includes(name) || mayCreate(name));
  return {
    addsTo: may(me, "add") ? [...new Set(["global", ...writable])].filter(mayAdd) : undefined,
    mayAdd,
    mayEdit: (namespace) => may(me, "edit") && writable.includes(namespace),
    mayUndo: may(me, "edit"),
    mayErase({ namespace, principal = me?.principal }) {
      const access = namespaces.find(({ name }) => name === namespace)?.access;
      return may(me, "manage") && (access === "own" || (access === "write" && principal === me?.principal));
    },
  };
}

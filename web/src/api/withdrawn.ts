import { useLayoutEffect } from "react";
import { useRead } from "./hooks.ts";

/** For a dialog that holds a copy of these memories, and would go on showing one that was erased or is no longer shared. */
export function useWithdrawal(ids: string[], onWithdrawn: () => void): void {
  const isWithdrawn = (useRead("getMany", { ids }).data?.memories ?? ids).length < ids.length;
  useLayoutEffect(() => void (isWithdrawn && onWithdrawn()), [isWithdrawn, onWithdrawn]);
}

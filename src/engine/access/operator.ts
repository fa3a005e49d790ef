import { TenaxError } from "../../model/errors.ts";
import type { Engine } from "../engine.ts";

export function isOperator({ rights }: Pick<Engine, "rights">): boolean {
  return rights.admin && !rights.isSubAgent && rights.roles.length === 0;
}

/** These operations reach every row, so a caller from whom some are hidden may not use them. */
export function requireOperator(engine: Pick<Engine, "rights">): void {
  if (isOperator(engine)) return;
  throw new TenaxError("forbidden", "That reaches the whole store, so it is not for a role or a sub-agent.");
}

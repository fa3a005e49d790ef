import type { Scope } from "./dialect.ts";

/** One kind of record, in one namespace. */
export class Repository {
  protected readonly scope: Scope;

  constructor(scope: Scope) {
    this.scope = scope;
  }
}

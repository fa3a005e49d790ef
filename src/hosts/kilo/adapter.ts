import { adapterFor } from "../opencode/adapter.ts";

export const kilo = adapterFor("kilo");

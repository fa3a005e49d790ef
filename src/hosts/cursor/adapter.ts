import { join } from "node:path";
import { type Environment, userHome } from "../../providers/system/environment.ts";
import type { HostAdapter } from "../adapter.ts";

export const cursorFolder = (env: Environment): string => join(userHome(env), ".cursor");

export const cursor = {
  program: "cursor",
  folder: cursorFolder,
  setup: async () => (await import("./setup.ts")).setup,
} satisfies HostAdapter;

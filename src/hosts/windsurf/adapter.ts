import { join } from "node:path";
import { type Environment, userHome } from "../../providers/system/environment.ts";
import type { HostAdapter } from "../adapter.ts";

export const windsurfFolder = (env: Environment): string => join(userHome(env), ".codeium", "windsurf");

export const windsurf = {
  program: "windsurf",
  folder: windsurfFolder,
  setup: async () => (await import("./setup.ts")).setup,
} satisfies HostAdapter;

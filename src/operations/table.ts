// Each operation, once. The library's methods, the CLI and the MCP tools all come from this table.

import { graphOperations } from "./graph.ts";
import { learningOperations } from "./learning.ts";
import { memoryOperations } from "./memory.ts";
import { recallOperations } from "./recall.ts";
import { sessionOperations } from "./session.ts";
import { truthOperations } from "./truth.ts";
import { upkeepOperations } from "./upkeep.ts";

export const operations = {
  ...memoryOperations,
  ...recallOperations,
  ...sessionOperations,
  ...truthOperations,
  ...graphOperations,
  ...learningOperations,
  ...upkeepOperations,
};

export type OperationName = keyof typeof operations;

// A client may start the server anywhere, so its roots say where the user works.
import { statSync } from "node:fs";
import { fileURLToPath } from "node:url";
import {
  CLIENT_CAPABILITIES_META_KEY,
  type ClientCapabilities,
  type InputRequiredResult,
  inputRequired,
  inputResponse,
  type McpServer,
  type Root,
  type ServerContext,
} from "@modelcontextprotocol/server";
import { repositoryAround } from "../../providers/git/repository.ts";
import { foldersUpFrom } from "../../providers/system/folders.ts";

const ANSWER_TIMEOUT_MS = 3000;

function folderAt({ uri }: Root): string[] {
  try {
    const path = fileURLToPath(uri).replace(/(?<=[^:\\/])[\\/]$/, "");
    return statSync(path).isDirectory() ? [path] : [];
  } catch {
    // It is on another machine, or gone.
    return [];
  }
}

/** The working directory if that is in a root's repository, else the first root that is in one, else the first. */
function workingFolder(roots: Root[], cwd: string): string {
  const folders = roots.flatMap(folderAt);
  const isInRoot = [...foldersUpFrom(cwd)].some((folder) => folders.includes(folder));
  if (isInRoot && repositoryAround(cwd)) return cwd;
  return folders.find(repositoryAround) ?? folders[0] ?? cwd;
}

export class Roots {
  readonly #server: McpServer["server"];
  #roots: Promise<Root[]> | undefined;

  constructor({ server }: McpServer) {
    this.#server = server;
    server.setNotificationHandler("notifications/roots/list_changed", () => {
      this.#roots = undefined;
    });
  }

  /** In the newer protocol a server asks by returning a request, and the client calls again with the answer. */
  requestFor({ mcpReq }: ServerContext): InputRequiredResult | undefined {
    const envelope: { [CLIENT_CAPABILITIES_META_KEY]?: ClientCapabilities } = mcpReq.envelope ?? {};
    if (!envelope[CLIENT_CAPABILITIES_META_KEY]?.roots) return undefined;
    if (!mcpReq.inputResponses) return inputRequired({ inputRequests: { roots: inputRequired.listRoots() } });
    const response = inputResponse(mcpReq.inputResponses, "roots");
    this.#roots = Promise.resolve(response.kind === "roots" ? response.roots : []);
    return undefined;
  }

  async folder(): Promise<string> {
    if (this.#server.getClientCapabilities()?.roots) this.#roots ??= this.#list();
    return workingFolder((await this.#roots) ?? [], process.cwd());
  }

  async #list(): Promise<Root[]> {
    try {
      return (await this.#server.listRoots(undefined, { timeout: ANSWER_TIMEOUT_MS })).roots;
    } catch {
      // Fall back to the working directory, until the client says that its roots have changed.
      return [];
    }
  }
}

// A model server on loopback that follows a script and records what it is asked.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";
import { type Answer, type Api, answersFor, lastStepOfSubagent, type Step, type Toolset } from "./script.ts";
import { encode, serverSentEvent } from "./wire.ts";

export interface ModelRequest {
  api: Api;
  body: Record<string, unknown>;
  /** Every string in the body, one to a line. */
  text: string;
  /** It offers no tools: a title, a summary or the like. */
  side: boolean;
  /** It is a sub-agent's. */
  delegated: boolean;
}

export interface Model {
  url: string;
  requests: ModelRequest[];
  /**
   * Requests that offer tools take the steps in turn, then get "Done.". The others get `aside`. A sub-agent's are known by
   * holding its task and not the user's `prompt`.
   */
  play(script: Step[], aside?: string, prompt?: string, toolset?: Toolset): void;
  close(): Promise<void>;
}

interface Queue {
  steps: Step[];
  /** What is left of the current step. */
  ready: Answer[];
}

const ROUTES: [RegExp, Api][] = [
  [/\/messages$/, "anthropic"],
  [/\/responses$/, "responses"],
  [/:(?:streamG|g)enerateContent$/, "gemini"],
  [/\/chat\/completions$/, "chat"],
];
const SUBAGENT_LIMIT_MS = 30_000;
const ASIDE = "Some work on the project.";

function stringsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(stringsIn) : [];
}

/** Gemini sends a tool with an empty list of functions when it has none. */
function offersTools({ tools }: Record<string, unknown>): boolean {
  return stringsIn(tools).length > 0;
}

/** The paths of a script's edits start from `project`. */
export async function startModel(project: string): Promise<Model> {
  const requests: ModelRequest[] = [];
  let main: Queue = { steps: [], ready: [] };
  let subagent: (Queue & { task: string; done: AbortController }) | undefined;
  let usersPrompt = "";
  let aside = ASIDE;
  let toolset: Toolset | undefined;

  async function next(api: Api, { steps, ready }: Queue): Promise<Answer> {
    while (ready.length === 0) {
      const step = steps.shift() ?? { text: "Done." };
      if ("meanwhile" in step) {
        await step.meanwhile();
        continue;
      }
      if ("delegate" in step)
        subagent = {
          task: step.delegate,
          steps: [...step.steps, lastStepOfSubagent(api)],
          ready: [],
          done: new AbortController(),
        };
      ready.push(...answersFor(step, toolset ?? api, project));
    }
    return ready.shift() as Answer;
  }

  async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { pathname } = new URL(request.url ?? "", "http://localhost");
    const api = ROUTES.find(([route]) => route.test(pathname))?.[1];
    if (!api || request.method !== "POST") return void response.writeHead(404).end();
    const body = (await json(request)) as Record<string, unknown>;
    const side = !offersTools(body);
    const text = stringsIn(body).join("\n");
    const queue = subagent && text.includes(subagent.task) && !text.includes(usersPrompt) ? subagent : main;
    requests.push({ api, body, text, side, delegated: queue !== main });
    // Codex's agent goes on while its sub-agent works, and would exit first.
    if (!side && queue === main && subagent)
      await setTimeout(SUBAGENT_LIMIT_MS, null, { signal: subagent.done.signal }).catch(() => {});
    const { whole, events } = encode(
      api,
      side ? { text: aside } : await next(api, queue),
      randomUUID().replaceAll("-", ""),
    );
    const streams = body.stream === true || pathname.includes(":stream");
    response.writeHead(200, { "content-type": streams ? "text/event-stream" : "application/json" });
    response.end(streams ? events.map(serverSentEvent).join("") : JSON.stringify(whole));
    if (subagent?.steps.length === 0) subagent.done.abort();
  }

  // A client that exits may drop a side request half sent.
  const server = createServer((request, response) => answer(request, response).catch(() => response.destroy()));
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    play: (script, sideText = ASIDE, prompt = "", tools = undefined) => {
      toolset = tools;
      main = { steps: [...script], ready: [] };
      subagent = undefined;
      usersPrompt = prompt;
      aside = sideText;
    },
    close: async () => {
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
}

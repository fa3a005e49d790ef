// One agent hands over to another, in a temporary home.
import type { OpenOptions } from "../../engine/core/open.ts";
import { openEngine } from "../../operations/invoke.ts";
import { type Tenax, tenaxOn } from "../../operations/library.ts";
import { inTemporaryHome, withModelAtHand } from "../temporary-home.ts";

const LEARNED = [
  "We chose PostgreSQL advisory locks instead of Redis for the job queue, to run one service fewer.",
  "Webhook deliveries hung because the HTTP client had no timeout. Fixed by setting 10 s in src/http.ts.",
  "The webhook retry limit is 3 attempts.",
  "The webhook retry limit is 8 attempts.",
  "Always put a schema migration in a pull request of its own.",
  "The staging database is at postgres://shop:s3cr3t-pw@staging-db/shop",
];
const PROMPTS = [
  "outgoing callbacks never finish, any idea why?",
  "how do I connect to staging?",
  "what is the retry limit?",
  "what goes into a good sourdough starter?",
];

export interface Step {
  title: string;
  output: string;
}

async function firstAgent(tenax: Tenax): Promise<Step[]> {
  const { id } = await tenax.startSession({ agent: "claude-code", intent: "Retry failed webhooks" });
  await tenax.saveMany({ memories: LEARNED.map((content) => ({ content })) });
  await tenax.endSession({
    id,
    status: "transferred",
    summary: "The retry queue works and has tests.",
    workingState: "Back-off is still fixed at 1 s. Next: make it exponential in src/retry.ts.",
  });
  return [{ title: "One agent saves what it learns, and hands the work over", output: LEARNED.join("\n") }];
}

async function secondAgent(tenax: Tenax): Promise<Step[]> {
  const steps = [{ title: "Another agent opens the same memory: tenax context", output: (await tenax.context()).text }];
  for (const query of PROMPTS) {
    const { text } = await tenax.recall({ query });
    steps.push({ title: `tenax recall "${query}"`, output: text || "(nothing is relevant, so nothing is given)" });
  }
  return steps;
}

/** Undefined when the user interrupted it. */
export function playHandover(listeners: Pick<OpenOptions, "onNotice" | "onDownload">): Promise<Step[] | undefined> {
  return inTemporaryHome("tenax-demo-", async (isolated, signal) => {
    const steps: Step[] = [];
    for (const agent of [firstAgent, secondAgent]) {
      const engine = await openEngine({
        ...listeners,
        ...withModelAtHand(isolated),
        cwd: isolated.home,
        namespace: "shop",
      });
      // The model may be downloading, which a save would wait for.
      const giveUp = (): void => void engine.embeddings.close();
      signal.addEventListener("abort", giveUp);
      const tenax = tenaxOn(engine);
      try {
        steps.push(...(await agent(tenax)));
      } finally {
        signal.removeEventListener("abort", giveUp);
        await tenax.close();
      }
      if (signal.aborted) return undefined;
    }
    return steps;
  });
}

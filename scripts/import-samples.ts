// What each sample of check-import.ts must give.
import assert from "node:assert/strict";
import type { Profile } from "../src/model/capture.ts";
import type { Conflict } from "../src/model/change.ts";
import type { LinkedMemory } from "../src/model/link.ts";
import type { Memory } from "../src/model/memory.ts";
import type { Session } from "../src/model/session.ts";

export interface Imported {
  tenax<Result>(...args: string[]): Promise<Result>;
  memories: Memory[];
  /** By the start of its text. */
  memory(start: string): Memory;
}

export interface Sample {
  system: string;
  path: string;
  /** An export of the same store, which then adds nothing. */
  covers?: string;
  added: Record<string, number>;
  /** How many memories have each namespace and status. */
  places: Record<string, number>;
  oldId: [id: string, start: string];
  traps(imported: Imported): Promise<void> | void;
}

function has<Held extends object>(held: Held | undefined, expected: Partial<Held>): void {
  assert.deepEqual(Object.fromEntries(Object.keys(expected).map((key) => [key, held?.[key as keyof Held]])), expected);
}

function memwrightTraps({ memory, memories }: Imported): void {
  has(memory("The app stores its data in MySQL"), { supersededBy: memory("The app stores its data in Post").id });
  const standup = memories.find(({ namespace }) => namespace === "team:alpha");
  has(standup, { content: "Standup is at 09:30", at: "2026-03-01T00:00:00.000Z" });
  has(memory("Orders will"), { agent: "planner", visibility: "team", createdAt: "2026-12-25T11:38:42.515Z" });
  has(memory("Orders will").metadata, { ticket: 42, _parent_agent_id: "lead" });
  has(memory("Zoë runs the 東京 office"), { tags: ["office", "東京"] });
  assert.equal(memory("Release steps").content.split("\n").length, 4);
}

const memwright = {
  system: "memwright",
  added: { namespace: 4, memory: 10 },
  places: {
    "global active": 5,
    "global superseded": 1,
    "global archived": 1,
    "team:alpha active": 1,
    "team:beta active": 1,
    "project:app active": 1,
  },
  oldId: ["30ae511bd165", "Dana works"],
  traps: memwrightTraps,
} satisfies Partial<Sample>;

function rememoraTraps({ memory }: Imported): void {
  has(memory("Payment API"), { tags: ["payments", "api"], createdAt: "2026-04-01T10:59:00.258Z" });
  assert.match(memory("Symptom:").abstract, /^Login looped/);
  assert.match(memory("Symptom:").overview, /^The session cookie/);
  assert.match(memory("Run the migrations").content, /otherwise$/);
  assert.match(memory("Zoë runs the 東京").uri, /\/zoe-runs-the-dong-jing-cafe-rollout-rocket$/);
  has(memory("Chose Zustand"), { useCount: 3, agent: "claude-code", importance: 0.9 });
}

const rememora = {
  system: "rememora",
  oldId: ["01KN4B4N90DJPRT4BESRBKHXYS", "Payment API"],
} satisfies Partial<Sample>;

async function vexTraps({ memory, tenax }: Imported): Promise<void> {
  assert.match(memory("To release:\n\t1.").content, /C:\\dev\\app; don't/);
  has(memory("Shipped the billing"), { type: "emotional", emotion: "pride", at: "2026-03-28T16:00:00.000Z" });
  has(memory("Maybe the slow"), { confidence: 0.7, createdAt: "2026-04-10T09:15:00.192Z" });
  const { links } = await tenax<LinkedMemory>("get", memory("Backups run nightly").id);
  assert.equal(links.filter(({ type }) => type === "derived_from").length, 3);
}

const vex = {
  system: "vex-memory",
  oldId: ["4566aaf6-5d2e-407a-a1e6-6fb224765f27", "Zoë met the 東京"],
} satisfies Partial<Sample>;

export const SAMPLES: Sample[] = [
  { ...memwright, path: "store", covers: "export.json" },
  { ...memwright, path: "export.json", covers: "store" },
  {
    system: "memwright-v1",
    path: "memory.db",
    added: { namespace: 1, memory: 8 },
    places: { "global active": 7, "global superseded": 1 },
    oldId: ["ecd43d888996", "Søren"],
    traps: ({ memory }) => has(memory("CI runs on Jenkins"), { supersededBy: memory("CI runs on GitHub").id }),
  },
  {
    system: "opencode-mem0",
    path: ".",
    added: { namespace: 3, memory: 10, conflict: 2, session: 1, turn: 2, profile: 3 },
    places: { "app active": 6, "app superseded": 1, "app archived": 1, "site active": 2, "global active": 3 },
    oldId: ["mem_1767610800000_ihj39ohgs", "Said hello"],
    async traps({ memory, memories, tenax }) {
      has(memory("Always enable"), { supersededBy: memory("Never enable").id });
      has(memory("Prefers TypeScript"), { pinned: true });
      has(memory("Zoë wants"), { tags: ["i18n", "日本語"] });
      assert.ok(memory("## Request").sourceTurn);
      assert.equal(memories.filter(({ term, status }) => term === "short" && status === "active").length, 3);
      const { conflicts } = await tenax<{ conflicts: Conflict[] }>("conflicts", "list", "-p", "app", "--status=all");
      assert.deepEqual(conflicts.map(({ resolution, status }) => resolution ?? status).sort(), ["keep_newer", "open"]);
      const { preferences, patterns, workflows } = await tenax<Profile>("profile");
      assert.ok(preferences.some(({ description }) => description === "Wants short answers"));
      has(patterns[0], { category: "testing" });
      has(workflows[0], { steps: ["reproduce", "fix", "test"] });
    },
  },
  {
    ...rememora,
    path: ".",
    covers: "export.json",
    added: { namespace: 3, memory: 9, session: 3, link: 2 },
    places: { "app active": 6, "app superseded": 1, "site active": 1, "global active": 1 },
    async traps(imported) {
      rememoraTraps(imported);
      has(imported.memory("Chose Redux"), { supersededBy: imported.memory("Chose Zustand").id });
      const { sessions } = await imported.tenax<{ sessions: Session[] }>("session", "list", "--all-projects");
      const withStatus = (wanted: string) => sessions.find(({ status }) => status === wanted);
      has(withStatus("ended"), { parent: withStatus("transferred")?.id ?? "none", agent: "codex" });
      has(withStatus("active"), { namespace: "site" });
    },
  },
  {
    ...rememora,
    path: "export.json",
    added: { namespace: 3, memory: 8 },
    places: { "app active": 6, "site active": 1, "global active": 1 },
    traps: rememoraTraps,
  },
  {
    ...vex,
    path: "dump.sql",
    covers: "memories.json",
    added: { namespace: 3, memory: 10, alias: 1, link: 4, conflict: 1, feedback: 2 },
    places: { "global active": 5, "project-app active": 3, "vex-main active": 2 },
    async traps(imported) {
      await vexTraps(imported);
      assert.ok(imported.memory("The API listens on port 3000").entities.includes("API"));
      const id = "795b929e-9a9a-40fd-aa7b-5bf55eb561a4";
      const { grants } = await imported.tenax<{ grants: Record<string, string>[] }>("namespace", "show", id);
      const held = grants.map(({ principal, permission }) => `${principal} ${permission}`);
      assert.deepEqual(held.sort(), ["builder write", "lead write", "reviewer read"]);
    },
  },
  {
    ...vex,
    path: "memories.json",
    added: { namespace: 3, memory: 10, link: 3 },
    places: { "global active": 5, "vex-795b929e active": 3, "vex-21636369 active": 2 },
    traps: vexTraps,
  },
];

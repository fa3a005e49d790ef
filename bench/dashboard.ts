// The dashboard in Chromium, with 100,000 memories against 1,000, taking turns in one run. Run it alone, after a build.
// A view is timed from the navigation to its painted content, and a search from the input to the hits, with the box's
// wait for more typing.
// --memories N sets the larger size, --rounds N the loads of each view, and --only TEXT picks the views by name.
// --stores FOLDER keeps the filled stores there, and uses them again.
import { cpSync, existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import type { Browser, Page } from "playwright-core";
import { launchChromium } from "../scripts/browser.ts";
import { inSandbox, sandboxEnv } from "../scripts/sandbox.ts";
import { type Server, serve } from "../scripts/servers.ts";
import { corpus } from "./corpus.ts";
import { fillStore } from "./filled-store.ts";
import { median, report } from "./timing.ts";

const { values: flags } = parseArgs({
  options: {
    memories: { type: "string", default: "100000" },
    rounds: { type: "string", default: "5" },
    only: { type: "string", default: "" },
    stores: { type: "string" },
  },
});
const SIZES = [Number(flags.memories), 1000];
const ROUNDS = Number(flags.rounds);
const COLD_STARTS = Math.min(3, ROUNDS);
const TARGET = 2;
const MOST = { rows: 500, bytes: 1_000_000 };
const { openMemory } = await import("tenax");

interface Store {
  env: Record<string, string>;
  token: string;
  memory: string;
  session: string;
}

interface Probed {
  milliseconds: number;
  answers: { path: string; milliseconds: number; bytes: number; rows: number }[];
}

type Visit = Store & { server: Server; page: Page };
type Step = (visit: Visit, round: number) => Promise<Probed>;

const source = corpus(2);
/** None is asked twice of one store, so no answer comes from the server's cache. */
const questions: string[] = [];
const question = (view: number, round: number): string => (questions[view * (ROUNDS + 1) + round] ??= source.query());

const probed = (page: Page): Promise<Probed> => page.evaluate("probed()");

/** `content` selects what must be on the screen. */
function opening(address: (store: Store, round: number) => string, content: string): Step {
  return async (visit, round) => {
    await visit.page.goto("about:blank");
    await visit.page.goto(`${visit.server.url}/dashboard${address(visit, round)}#${new URLSearchParams({ content })}`);
    return probed(visit.page);
  };
}

function typing(address: string, text: (round: number) => string): Step {
  return async (visit, round) => {
    await opening(() => address, "input[type=search]")(visit, round);
    await visit.page.getByRole("searchbox").focus();
    await visit.page.keyboard.insertText(text(round));
    return probed(visit.page);
  };
}

const view = (address: string, content = "main .card"): Step => opening(() => address, content);
/** Each is in about a tenth of the memories. */
const FREQUENT = ["service", "deploy", "database", "cache", "queue", "test", "build", "error"];
const frequentWords = (round: number): string =>
  `${FREQUENT[round % FREQUENT.length]} ${FREQUENT[Math.floor(round / FREQUENT.length + round + 1) % FREQUENT.length]}`;

const COLD: Record<string, Step> = {
  Overview: view("/", ".overview-counts"),
  Search: typing("/memories", (round) => question(0, round)),
};
const WARM: Record<string, Step> = {
  Overview: COLD.Overview,
  Memories: view("/memories"),
  "Memories of one category": view("/memories?project=shop&category=decision"),
  "Memories that are pinned": view("/memories?pinned=true"),
  "Memories by importance": view("/memories?sort=importance"),
  Inspector: opening(({ memory }) => `/memories?memory=${memory}`, "dialog .text"),
  Rules: view("/rules?project=shop"),
  "Why this?": opening((_, round) => `/why?${new URLSearchParams({ q: question(1, round) })}`, "main .card"),
  Review: view("/review"),
  Graph: view("/graph", "main canvas"),
  "Graph around an entity": view("/graph?project=shop&node=entity:redis&selected=entity:redis", "main canvas"),
  Sessions: view("/sessions"),
  "Sessions, one of them": opening(({ session }) => `/sessions?project=shop&session=${session}`, "main .card"),
  "Sessions' transcripts": view("/sessions?tab=transcripts"),
  Profile: view("/profile"),
  Sharing: view("/sharing?project=shop"),
  Namespaces: view("/namespaces"),
  Search: typing("/memories", (round) => question(2, round)),
  "Search for frequent words": typing("/memories", frequentWords),
  "Search for a stop word that most hold": typing("/memories", () => "because"),
  "Search for a stop word that none holds": typing("/memories", () => "he"),
  "Search within a category": typing("/memories?category=decision", (round) => question(3, round)),
  "Search of transcripts": typing("/sessions", (round) => question(4, round)),
};

/** The run works on a copy, so a kept store stays as it was filled. */
async function prepare(folder: string, size: number): Promise<Store> {
  const home = join(folder, `home-${size}`);
  mkdirSync(home);
  const env = sandboxEnv(home);
  const kept = resolve(flags.stores ?? folder, String(size));
  if (!existsSync(kept)) {
    rmSync(`${kept}.part`, { recursive: true, force: true });
    await fillStore({ env, cwd: home, home: `${kept}.part` }, size);
    renameSync(`${kept}.part`, kept);
  }
  cpSync(kept, env.TENAX_HOME, { recursive: true, dereference: true });
  const tenax = await openMemory({ env, cwd: home, embedder: "none" });
  const { token } = await tenax.createToken({ user: "local", admin: true });
  const [{ id, session }] = (await tenax.list({ namespace: "shop", includeGlobal: false, limit: 1 })).memories;
  await tenax.close();
  return { env, token, memory: id, session: session as string };
}

async function withVisits(browser: Browser, stores: Store[], work: (visits: Visit[]) => Promise<void>): Promise<void> {
  const visits: Visit[] = [];
  try {
    for (const store of stores) {
      // In UTC the overview has its days counted already.
      const page = await browser.newPage({ viewport: { width: 1360, height: 900 }, timezoneId: "America/New_York" });
      visits.push({ ...store, page, server: await serve(store.env, "--upkeep-minutes", "0") });
      await page.addInitScript(`if (location.host) localStorage.setItem("tenax.token", "${store.token}")`);
      await page.addInitScript({ path: fileURLToPath(new URL("page-probe.js", import.meta.url)) });
    }
    await work(visits);
  } finally {
    for (const { page, server } of visits) await Promise.all([page.close(), server.stop()]);
  }
}

/** One result for each store. Which goes first alternates. */
async function inTurns(visits: Visit[], step: Step, round: number): Promise<Probed[]> {
  const results: Probed[] = [];
  for (const index of round % 2 ? [0, 1] : [1, 0]) {
    results[index] = await step(visits[index], round);
    await visits[index].page.goto("about:blank");
  }
  return results;
}

function tell(name: string, rounds: Probed[][]): void {
  const medians = (figure: (result: Probed) => number): number[] =>
    SIZES.map((_, index) => median(rounds.map((results) => figure(results[index]))));
  report(
    name,
    medians(({ milliseconds }) => milliseconds),
    TARGET,
  );
  const answers = rounds.flatMap(([large]) => large.answers);
  const timesOf = (path: string): number[] =>
    medians((result) => result.answers.find((answer) => answer.path === path)?.milliseconds ?? 0);
  const [slowest] = [...new Set(answers.map(({ path }) => path))].sort((a, b) => timesOf(b)[0] - timesOf(a)[0]);
  const [bytes, rows] = (["bytes", "rows"] as const).map((unit) => Math.max(...answers.map((answer) => answer[unit])));
  const isBounded = bytes <= MOST.bytes && rows <= MOST.rows;
  const times = timesOf(slowest).map((time) => `${time.toFixed(0)} ms`);
  const size = `largest answer ${Math.ceil(bytes / 1000)} kB, longest list ${rows}${isBounded ? "" : ", TOO LARGE"}`;
  console.log(`  ${size}; slowest request ${slowest}, ${times.join(" / ")}`);
  if (!isBounded) process.exitCode = 1;
}

const chosen = (steps: Record<string, Step>, prefix: string): [string, Step][] =>
  Object.entries(steps)
    .map(([name, step]): [string, Step] => [`${prefix}: ${name}`, step])
    .filter(([name]) => name.includes(flags.only));

await inSandbox(async (folder) => {
  const stores: Store[] = [];
  for (const size of SIZES) stores.push(await prepare(folder, size));
  const browser = await launchChromium(folder);
  try {
    console.log(`Medians, with ${SIZES.map((size) => size.toLocaleString("en")).join(" / ")} memories.`);
    console.log("A view is timed from the navigation to its painted content, and a search from the input to the hits,");
    console.log("which includes the search box's wait for more typing. The system's file cache is warm throughout.");

    console.log("\nCold: a new server and an empty browser cache. The search is its first, and loads the vectors.");
    const cold = chosen(COLD, "Cold").map(([name, step]) => ({ name, step, rounds: [] as Probed[][] }));
    for (let round = 0; round < COLD_STARTS && cold.length > 0; round++) {
      await withVisits(browser, stores, async (visits) => {
        for (const { step, rounds } of cold) rounds.push(await inTurns(visits, step, round));
      });
    }
    for (const { name, rounds } of cold) tell(name, rounds);

    console.log("\nWarm: the server and the browser have shown the view once. Each round loads the page anew.");
    await withVisits(browser, stores, async (visits) => {
      for (const [name, step] of chosen(WARM, "Warm")) {
        const rounds: Probed[][] = [];
        for (let round = 0; round <= ROUNDS; round++) rounds.push(await inTurns(visits, step, round));
        tell(name, rounds.slice(1));
      }
    });
  } finally {
    await browser.close();
  }
});

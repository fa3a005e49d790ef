import { edited, failed, ran, type SampleProject } from "./story.ts";

const CHECKS = [ran("pnpm lint"), ran("pnpm test"), ran("pnpm build")];

export const storefront: SampleProject = {
  name: "storefront",
  description: "The shop: catalogue, cart, checkout and webhooks",
  stack: ["TypeScript", "Next.js", "PostgreSQL"],
  files: {
    "src/http.ts":
      "const TIMEOUT_MS = 10_000;\nexport function post(url: string, body: string) {\n  return fetch(url, { method: 'POST', body, signal: AbortSignal.timeout(TIMEOUT_MS) });\n}\n",
    "src/cart/totals.ts":
      "export function totalOf(lines: Line[]): number {\n  const net = lines.reduce((sum, line) => sum + line.cents, 0);\n  const tax = Math.round(net * rateFor(lines));\n  return net + tax;\n}\n",
    "src/auth/cookies.ts":
      "export const SESSION_COOKIE = 'sid';\nexport const OPTIONS = { httpOnly: true, sameSite: 'lax' };\n",
    "src/webhooks/retry.ts": "export const delayFor = (attempt: number) => 1000 * 2 ** attempt;\n",
  },
  changedSince: {
    "src/cart/totals.ts": "export { priceCart } from '@storefront/pricing';\n",
    "src/auth/cookies.ts": null,
  },
  notes: [
    [
      120,
      "decision",
      "We chose PostgreSQL over MongoDB for orders, because refunds need transactions across several tables.",
      { key: "postgres", tags: ["database"], importance: 0.9, uses: 6, feedback: ["used", "used", "used"] },
    ],
    [119, "decision", "We use npm as the package manager.", { tags: ["tooling"] }],
    [
      117,
      "entity",
      "Stripe handles card payments. Its webhooks arrive at /api/webhooks/stripe and are verified by signature.",
      { key: "stripe", tags: ["payments"], entities: ["Stripe"], uses: 4, feedback: ["used"] },
    ],
    [
      114,
      "pattern",
      "Store money as integer cents, never as floats. Format it only at the edge.",
      {
        key: "cents",
        pinned: true,
        tags: ["payments"],
        importance: 0.95,
        uses: 7,
        feedback: ["used", "used", "used", "used"],
      },
    ],
    [
      110,
      "event",
      "The preview build took 41 s on the old runner.",
      { origin: "observed", importance: 0.1, confidence: 0.25, tags: ["ci"], feedback: ["ignored", "ignored"] },
    ],
    [
      106,
      "entity",
      "Session cookies are set in src/auth/cookies.ts, as httpOnly and sameSite lax.",
      { tags: ["auth"], confidence: 0.85 },
    ],
    [101, "entity", "The webhook retry limit is 3 attempts.", { tags: ["webhooks"] }],
    [
      97,
      "case",
      "Cart totals were off by one cent, because tax was rounded on each line. Fixed by rounding once in src/cart/totals.ts.",
      { tags: ["payments", "cart"], emotion: "relief", links: [["supports", "cents"]], uses: 2 },
    ],
    [
      92,
      "decision",
      "We switched from npm to pnpm as the package manager, because workspaces kept breaking the lockfile.",
      { tags: ["tooling"], uses: 5, feedback: ["used", "used"] },
    ],
    [
      88,
      "decision",
      "We chose PostgreSQL advisory locks instead of Redis for the job queue, to run one service fewer.",
      { key: "queue", tags: ["database", "webhooks"], importance: 0.8, links: [["depends_on", "postgres"]], uses: 4 },
    ],
    [
      81,
      "event",
      "Checkout was down for 25 minutes when a migration locked the orders table in PostgreSQL.",
      { key: "outage", tags: ["incident", "database"], emotion: "frustration", importance: 0.85 },
    ],
    [
      80,
      "pattern",
      "Always create PostgreSQL indexes concurrently, and put a schema migration in a pull request of its own.",
      { pinned: true, tags: ["database"], links: [["caused_by", "outage"]], uses: 5, feedback: ["used", "used"] },
    ],
    [
      74,
      "entity",
      "Product search runs on Meilisearch, and is reindexed from PostgreSQL every night.",
      { key: "search", tags: ["search"], entities: ["Meilisearch"], links: [["depends_on", "postgres"]] },
    ],
    [
      66,
      "case",
      "Webhook deliveries hung because the HTTP client had no timeout. Fixed by setting 10 s in src/http.ts.",
      {
        key: "hung",
        tags: ["webhooks"],
        emotion: "relief",
        links: [["related_to", "queue"]],
        uses: 4,
        feedback: ["used", "used"],
      },
    ],
    [
      59,
      "entity",
      "The staging database is at postgres://shop:s3cr3t-pw@staging-db/shop",
      { tags: ["database", "staging"], confidence: 0.95, uses: 3 },
    ],
    [
      52,
      "event",
      "Moving product images to Cloudflare cut the largest paint from 3.1 s to 1.2 s.",
      { tags: ["performance"], entities: ["Cloudflare"], emotion: "pride" },
    ],
    [
      47,
      "entity",
      "The webhook retry limit is 8 attempts.",
      { tags: ["webhooks"], links: [["related_to", "hung"]], uses: 3 },
    ],
    [
      43,
      "case",
      "Stripe sent one payment event twice, and an order was shipped twice. Fixed by storing each event's id under a unique index.",
      {
        tags: ["payments", "webhooks", "incident"],
        emotion: "concern",
        importance: 0.85,
        links: [["part_of", "stripe"]],
      },
    ],
    [38, "entity", "The session timeout is 30 minutes.", { tags: ["auth"] }],
    [
      33,
      "pattern",
      "To release: merge to main, wait for Playwright to pass on the preview, then promote the build in Vercel.",
      { tags: ["release"], entities: ["Playwright", "Vercel"], uses: 4, feedback: ["used"] },
    ],
    [
      27,
      "entity",
      "Meilisearch probably ignores synonyms in filters.",
      {
        tags: ["search"],
        origin: "inferred",
        confidence: 0.35,
        links: [["part_of", "search"]],
        feedback: ["corrected"],
      },
    ],
    [
      21,
      "event",
      "The autumn sale peaked at 410 orders a minute, and Stripe declined none in error.",
      { tags: ["performance", "payments"], emotion: "joy" },
    ],
    [
      15,
      "decision",
      "Guest checkout stays, because a third of buyers left at the sign-up form in the trial.",
      { tags: ["checkout"], confidence: 0.9, importance: 0.7 },
    ],
    [
      9,
      "entity",
      "The session timeout is 12 hours.",
      { tags: ["auth"], origin: "inferred", confidence: 0.6, agent: "gemini" },
    ],
    [
      4,
      "case",
      "Playwright's checkout test was flaky because the Stripe frame loads late. Fixed by waiting for the card field instead of a timer.",
      { tags: ["testing", "checkout"], emotion: "satisfaction" },
    ],
    [
      0.6,
      "event",
      "Wallet payments through Stripe work on staging, and wait for the domain to be verified.",
      { tags: ["payments", "staging"], emotion: "excitement", confidence: 0.75 },
    ],
  ],
  talks: [
    {
      daysAgo: 30,
      host: "claude-code",
      exchanges: [
        {
          prompt: "Add discount codes to the cart. How do we store money here?",
          events: [edited("src/cart/discounts.ts"), edited("src/cart/totals.ts"), ...CHECKS],
          reply:
            "Amounts are integer cents, so a percentage is applied to the net sum and rounded once. Codes now work in the cart, with tests.",
        },
        {
          prompt:
            "Good. We decided that discount codes never stack, because support cannot explain the totals otherwise.",
          events: [edited("src/cart/discounts.ts")],
          reply: "A second code now replaces the first, and the cart says so.",
        },
      ],
    },
    {
      daysAgo: 6,
      host: "claude-code",
      exchanges: [
        {
          prompt: "Failed webhooks are dropped. Can you put them on the job queue and retry them?",
          events: [
            edited("src/webhooks/retry.ts"),
            failed("pnpm test", 'error: relation "webhook_attempts" does not exist'),
            edited("db/migrations/042_webhook_attempts.sql", "create table webhook_attempts"),
            ...CHECKS,
          ],
          reply:
            "The tests failed because the migration for webhook_attempts was missing. I added it, and failed deliveries are now retried through the queue.",
        },
        {
          prompt: "Never retry a webhook that was answered with a 4xx status.",
          events: [edited("src/webhooks/retry.ts")],
          reply: "Only timeouts and 5xx answers are retried now.",
        },
      ],
      handsOver: {
        summary: "The retry queue works and has tests.",
        workingState: "Back-off is still fixed at 1 s. Next: make it exponential in src/webhooks/retry.ts.",
      },
    },
    {
      daysAgo: 3,
      host: "opencode",
      exchanges: [
        {
          prompt: "Carry on with the webhook retries. What is the retry limit?",
          events: [edited("src/webhooks/retry.ts"), ...CHECKS],
          reply:
            "The limit is 8 attempts. The delay now doubles from 1 s, so the last attempt comes about two minutes after the first.",
        },
        {
          prompt: "Let's go with full jitter instead of a plain doubling, so that retries do not arrive in waves.",
          events: [edited("src/webhooks/retry.ts"), ran("pnpm test")],
          reply: "Each delay is now drawn between zero and its ceiling.",
        },
      ],
      handsOver: {
        summary: "Back-off is exponential, with full jitter.",
        workingState: "Nobody hears of a delivery that gave up. Next: a dead-letter list in the admin pages.",
      },
    },
    {
      daysAgo: 0.02,
      host: "claude-code",
      isRunning: true,
      exchanges: [
        {
          prompt: "Build the dead-letter list for webhook deliveries that hung or gave up.",
          events: [edited("src/admin/dead-letters.tsx"), edited("src/webhooks/retry.ts"), ...CHECKS],
          reply: "The admin pages list them with the last answer, and each has a button to send it again.",
        },
        { prompt: "Looks good, go on.", reply: "I added paging to the list." },
        {
          prompt: "How long after the first attempt does the last one come, now that the delay doubles?",
          events: [edited("src/http.ts")],
          reply: "Two minutes at most, and with the jitter about one on average.",
        },
      ],
    },
  ],
};

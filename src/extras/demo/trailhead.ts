import { edited, ran, type SampleProject } from "./story.ts";

export const trailhead: SampleProject = {
  name: "trailhead",
  description: "Hiking maps that work offline",
  stack: ["React Native", "SQLite", "MapLibre"],
  files: { "src/tiles.ts": "export const MOST_ZOOM = 15;\n" },
  notes: [
    [
      58,
      "decision",
      "We chose MapLibre instead of Mapbox, because offline tiles must not need a licence for each user.",
      { key: "maplibre", tags: ["maps"], importance: 0.85, uses: 4, feedback: ["used"] },
    ],
    [
      54,
      "entity",
      "Routes and tracks are kept in SQLite on the phone, and synced when there is a signal.",
      { key: "sqlite", tags: ["offline"], uses: 3 },
    ],
    [
      49,
      "pattern",
      "Every screen must work in flight mode. Test it that way before opening a pull request.",
      { pinned: true, tags: ["offline", "testing"], links: [["depends_on", "sqlite"]] },
    ],
    [41, "entity", "The minimum Android version is 9.", { tags: ["android"] }],
    [
      36,
      "case",
      "Tracking drained a battery in three hours, because GPS was polled every second. Fixed by asking for a fix every 20 metres.",
      { key: "battery", tags: ["gps"], emotion: "relief", uses: 2, feedback: ["used"] },
    ],
    [
      29,
      "event",
      "The App Store rejected version 0.8, because the reason for background location was too vague.",
      { tags: ["release", "gps"], emotion: "frustration", links: [["related_to", "battery"]] },
    ],
    [
      24,
      "entity",
      "MapLibre's offline packs stop at zoom 15, which is set in src/tiles.ts.",
      { tags: ["maps", "offline"], links: [["part_of", "maplibre"]], confidence: 0.9 },
    ],
    [18, "decision", "We use Jest as the test runner.", { tags: ["testing"] }],
    [
      13,
      "event",
      "Version 0.9 reached 300 testers on TestFlight with no crash in its first week.",
      { tags: ["release"], emotion: "joy" },
    ],
    [8, "entity", "The minimum Android version is 11.", { tags: ["android"] }],
    [
      5,
      "decision",
      "We use Vitest as the test runner.",
      { tags: ["testing"], origin: "inferred", confidence: 0.5, agent: "codex" },
    ],
    [
      1.4,
      "entity",
      "Contour lines could be drawn on the phone by MapLibre, which would halve a pack's size.",
      { tags: ["maps"], emotion: "curiosity", confidence: 0.55, links: [["part_of", "maplibre"]] },
    ],
  ],
  talks: [
    {
      daysAgo: 16,
      host: "claude-code",
      exchanges: [
        {
          prompt: "Let people export a track from SQLite as GPX.",
          events: [edited("src/export/gpx.ts"), ran("pnpm lint"), ran("pnpm test")],
          reply: "A track's menu now has Export, which opens the share sheet with a GPX file.",
        },
        {
          prompt: "I prefer early returns over nested conditions.",
          events: [edited("src/export/gpx.ts")],
          reply: "I flattened the exporter accordingly.",
        },
      ],
    },
  ],
};

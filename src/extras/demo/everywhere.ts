import { GLOBAL } from "../../model/namespace.ts";
import type { SampleProject } from "./story.ts";

export const everywhere: SampleProject = {
  name: GLOBAL,
  notes: [
    [
      121,
      "preference",
      "Keep answers short, and lead with the result.",
      { pinned: true, tags: ["style"], uses: 6, feedback: ["used", "used"] },
    ],
    [
      116,
      "preference",
      "Never push to main or force-push without asking.",
      { pinned: true, tags: ["git"], importance: 1 },
    ],
    [
      108,
      "preference",
      "Commit messages have a short imperative subject, and a body that says why.",
      { tags: ["git", "style"], uses: 4 },
    ],
    [90, "preference", "I prefer small pull requests that do one thing.", { tags: ["git"], feedback: ["used"] }],
    [76, "pattern", "Reproduce a bug in a failing test before fixing it.", { tags: ["testing"], uses: 4 }],
    [
      68,
      "entity",
      "CI runs on GitHub Actions, and Docker images go to the GitHub registry.",
      { tags: ["ci"], confidence: 0.9 },
    ],
    [50, "preference", "Ask before adding a dependency.", { tags: ["tooling"], uses: 2 }],
    [31, "preference", "Write dates as year, month and day, and times in UTC.", { tags: ["style"], confidence: 0.8 }],
    [22, "preference", "I prefer small pull requests that do one thing.", { agent: "codex" }],
    [
      10,
      "preference",
      "Seems to like tables better than lists for comparisons.",
      { origin: "inferred", confidence: 0.4, tags: ["style"] },
    ],
  ],
};

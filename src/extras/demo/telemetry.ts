import { edited, failed, ran, type SampleProject } from "./story.ts";

const CHECKS = [ran("cargo clippy"), ran("cargo test")];

export const telemetry: SampleProject = {
  name: "telemetry",
  description: "Takes in device metrics and serves the charts",
  stack: ["Rust", "Kafka", "ClickHouse"],
  files: {
    "src/batch.rs":
      "pub struct Batch { rows: Vec<Row> }\nimpl Batch {\n    pub fn is_due(&self) -> bool { self.rows.len() >= 50_000 }\n    pub fn push(&mut self, row: Row) { self.rows.push(row) }\n}\n",
  },
  changedSince: { "src/batch.rs": "pub use clickhouse::inserter::Inserter as Batch;\n" },
  notes: [
    [
      104,
      "decision",
      "We chose ClickHouse over TimescaleDB for raw metrics, because it stored the trial month in a sixth of the space.",
      { key: "clickhouse", tags: ["storage"], importance: 0.9, pinned: true, uses: 5, feedback: ["used", "used"] },
    ],
    [
      102,
      "entity",
      "Devices publish to the Kafka topic metrics.raw, which is partitioned by device id.",
      { key: "kafka", tags: ["ingest"], uses: 4 },
    ],
    [
      99,
      "event",
      "A trial import of one day's data was left running on the spare box.",
      { origin: "observed", importance: 0.1, confidence: 0.2, feedback: ["ignored", "ignored"] },
    ],
    [95, "entity", "The retention period for raw metrics is 30 days.", { tags: ["storage"] }],
    [
      86,
      "case",
      'ClickHouse refused inserts with "too many parts", because each message was its own insert. Fixed by batching 50,000 rows in src/batch.rs.',
      {
        key: "parts",
        tags: ["storage", "incident"],
        emotion: "relief",
        links: [["part_of", "clickhouse"]],
        uses: 4,
        feedback: ["used"],
      },
    ],
    [
      78,
      "pattern",
      "Commit Kafka offsets only after ClickHouse has confirmed the insert.",
      {
        tags: ["ingest"],
        importance: 0.9,
        links: [
          ["depends_on", "kafka"],
          ["related_to", "parts"],
        ],
        uses: 5,
        feedback: ["used", "used"],
      },
    ],
    [
      71,
      "entity",
      "Grafana reads the one-minute rollups in ClickHouse, never the raw table.",
      { key: "grafana", tags: ["charts"], entities: ["Grafana"], links: [["depends_on", "clickhouse"]] },
    ],
    [
      63,
      "decision",
      "Messages are encoded with Protobuf rather than JSON, since devices pay for every byte.",
      { tags: ["ingest"], entities: ["Protobuf"], links: [["part_of", "kafka"]], uses: 2 },
    ],
    [
      56,
      "event",
      "The Kafka consumers fell four hours behind after a firmware update doubled the message rate.",
      { key: "lag", tags: ["incident", "ingest"], emotion: "concern", importance: 0.75 },
    ],
    [
      55,
      "decision",
      "Kubernetes scales the consumers on Kafka lag instead of CPU.",
      { tags: ["ingest", "deploy"], links: [["caused_by", "lag"]], confidence: 0.95 },
    ],
    [45, "entity", "The retention period for raw metrics is 90 days.", { tags: ["storage"], uses: 3 }],
    [
      40,
      "case",
      "Charts showed gaps at midnight because Grafana asked in local time and the rollups are in UTC. Fixed by setting the data source to UTC.",
      { tags: ["charts"], emotion: "satisfaction", links: [["part_of", "grafana"]] },
    ],
    [34, "entity", "The ingest service listens on port 7400.", { tags: ["ingest"] }],
    [
      25,
      "pattern",
      "Deploy with Helm to the canary cluster first, and watch the lag for ten minutes before the rest.",
      { tags: ["deploy"], entities: ["Helm", "Kubernetes"], uses: 3 },
    ],
    [
      19,
      "entity",
      "Zstd at level 9 might halve the disk that Kafka needs.",
      {
        origin: "inferred",
        confidence: 0.45,
        emotion: "curiosity",
        tags: ["storage"],
        feedback: ["ignored", "corrected"],
      },
    ],
    [
      12,
      "event",
      "The load test held 1.2 million points a second on three ClickHouse nodes.",
      { tags: ["performance"], emotion: "pride" },
    ],
    [
      7,
      "entity",
      "The ingest service listens on port 8080.",
      { origin: "inferred", confidence: 0.55, tags: ["ingest"], agent: "opencode" },
    ],
    [
      2,
      "event",
      "Two percent of devices report clocks that are more than an hour off.",
      { tags: ["ingest"], emotion: "concern", confidence: 0.7 },
    ],
  ],
  talks: [
    {
      daysAgo: 23,
      host: "claude-code",
      exchanges: [
        {
          prompt: "Add a rollup by the hour, for the yearly charts in Grafana.",
          events: [edited("sql/rollups.sql"), edited("src/query.rs"), ...CHECKS],
          reply: "Ranges over a month now read the hourly rollup. A year loads in 180 ms.",
        },
      ],
    },
    {
      daysAgo: 11,
      host: "opencode",
      exchanges: [
        {
          prompt: "The build is broken on the new image. Can you look?",
          events: [
            failed("cargo test", "error: failed to run custom build command for `rdkafka-sys`: cmake not found"),
            edited("Dockerfile", "RUN apt-get install -y cmake"),
            ...CHECKS,
          ],
          reply:
            "The build failed because rdkafka-sys needs cmake, which the slim image lacks. I added it to the Dockerfile.",
        },
        {
          prompt: "Never use unwrap outside tests in this repository.",
          events: [edited("src/query.rs"), ...CHECKS],
          reply: "I replaced the three that there were, and clippy now refuses new ones.",
        },
      ],
    },
    {
      daysAgo: 1.1,
      host: "gemini",
      exchanges: [
        {
          prompt: "Some devices report clocks that are off. What should we do with their points?",
          reply:
            "We can drop them, or keep them under the time at which Kafka received them and mark them as corrected.",
        },
        {
          prompt: "We'll use the broker's time instead of dropping those points, because a gap looks like an outage.",
          events: [edited("src/clock.rs"), ...CHECKS],
          reply: "Points that are more than five minutes off now take the broker's time.",
        },
      ],
    },
    {
      daysAgo: 0.004,
      host: "claude-code",
      exchanges: [
        {
          prompt: "The yearly charts in Grafana feel slow again. Which rollup do they read?",
          events: [
            failed("cargo test", "error: failed to run custom build command for `rdkafka-sys`: cmake not found"),
            ran("apt-get install -y cmake"),
            ran("cargo test"),
          ],
          reply: "They read the hourly rollup, but one panel still asked for raw points. It now uses the rollup too.",
        },
      ],
    },
  ],
};

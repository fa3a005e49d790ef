// The kind of a value. Only a value of the same kind can take another's place: "Postgres" is corrected by "MySQL", and
// not by "slow" or "Redis".
import { fold } from "../terms.ts";
import { isFunctionWord, type Word } from "./statement.ts";

/** Those on one line do the same job. Spaces within a name are left out. */
const PRODUCTS = {
  database:
    "postgresql postgres mysql mariadb sqlite oracle sqlserver mongodb dynamodb cassandra cockroachdb firestore",
  warehouse: "bigquery snowflake redshift clickhouse databricks duckdb",
  cache: "redis valkey memcached",
  search: "elasticsearch opensearch solr meilisearch typesense algolia",
  broker: "kafka rabbitmq nats sqs pulsar activemq",
  storage: "s3 gcs r2 minio",
  format: "json yaml toml xml csv parquet avro protobuf markdown",
  language: "javascript typescript python go rust java kotlin swift objectivec ruby php c c++ c# elixir scala dart",
  runtime: "node node.js deno",
  frontend: "react vue svelte angular solid preact",
  backend: "express fastify hono nestjs django flask fastapi rails laravel spring",
  orm: "prisma drizzle sequelize typeorm sqlalchemy hibernate",
  packages: "npm pnpm yarn bun",
  pythonPackages: "pip poetry uv pipenv conda",
  build: "maven gradle bazel cmake",
  bundler: "webpack vite esbuild rollup parcel",
  linter: "eslint biome oxlint ruff flake8 pylint prettier",
  tests: "jest vitest mocha jasmine pytest unittest",
  browserTests: "playwright cypress selenium puppeteer",
  ci: "jenkins circleci travis githubactions gitlabci buildkite teamcity",
  forge: "github gitlab bitbucket gitea",
  hosting: "aws gcp azure heroku vercel netlify fly.io render cloudflare digitalocean hetzner",
  provisioning: "terraform opentofu pulumi cloudformation ansible",
  proxy: "nginx caddy apache traefik haproxy envoy",
  monitoring: "datadog grafana prometheus newrelic",
  chat: "slack teams discord",
  tracker: "jira linear trello asana",
  editor: "vim neovim emacs helix vscode intellij zed",
  shell: "bash zsh fish powershell",
  platform: "linux ubuntu debian alpine macos windows android ios",
  branch: "main master trunk develop",
};

/** A quantity may change its unit and remain the same measure. */
const DIMENSIONS = {
  duration: /^(?:ms|millisecond|second|minut|hour|day|week|month|year)$/,
  size: /^(?:[kmgt]i?b|[kmgt]i|byte)$/,
  length: /^(?:[mck]?m|inch|mile)$/,
  weight: /^(?:k?g|lbs?)$/,
};

const TIMES = {
  weekday: /^(?:mon|tues|wednes|thurs|fri|satur|sun)days?$/i,
  frequency: /^(?:daily|(?:hour|week|night|month|year|quarter)ly)$/i,
  date: /^(?:\d{4}-\d\d-\d\d|January|February|March|April|May|June|July|August|September|October|November|December)$/,
  clock: /^(?:\d\d?:\d\d\w*|[ap]m|noon|midnight)$/i,
};

const ADDRESSES = {
  url: /^\w+:\/\/|^[\w.-]+:\d+$/,
  email: /^\S+@\S+\.\w+$/,
  path: /\/|^[\w-]+\.(?:json|ya?ml|toml|ini|env|[jt]s|py)$/,
};

export interface ValueKind {
  family: "quantity" | "number" | "time" | "address" | "product" | "name" | "words";
  /** What two values of one family must share too, such as their unit. Empty when nothing more is known. */
  sort: string;
}

function matching(patterns: Record<string, RegExp>, text: string): string | undefined {
  return Object.keys(patterns).find((name) => patterns[name]?.test(text));
}

let products: Map<string, string> | undefined;
let wellKnown: Map<string, string> | undefined;

function productSort(words: readonly Word[]): string | undefined {
  products ??= new Map(
    Object.entries(PRODUCTS).flatMap(([sort, names]) => names.split(" ").map((name) => [name, sort])),
  );
  const name = words.at(-1)?.kind === "number" ? words.slice(0, -1) : words;
  return products.get(name.map(({ text }) => text.toLowerCase()).join(""));
}

/** Someone who lives in Italy may live in Turin too. The runtime knows the countries, continents and languages. */
function nameSort(words: readonly Word[]): string {
  // "Building 7" and "CTO" may be of another kind than the name before them, or not.
  if (words.some(({ text }) => /^\d|^[A-Z]{2}/.test(text))) return "code";
  if (!wellKnown) {
    const letters = [..."abcdefghijklmnopqrstuvwxyz"];
    const codes = letters.flatMap((first) => letters.map((second) => first + second));
    const named = (sort: string, type: "region" | "language", among: string[]): [string, string][] => {
      const names = new Intl.DisplayNames("en", { type, fallback: "none" });
      return among.map((code) => [fold(names.of(type === "region" ? code.toUpperCase() : code) ?? ""), sort]);
    };
    wellKnown = new Map([
      ...named("language", "language", codes),
      ...named("country", "region", codes),
      ...named("continent", "region", ["002", "003", "005", "009", "142", "150"]),
    ]);
  }
  return wellKnown.get(fold(words.map(({ text }) => text).join(" "))) ?? "";
}

export function isUnit({ stem }: Word): boolean {
  return matching(DIMENSIONS, stem) !== undefined || /^(?:percent|px|r?em|[ap]m)$/.test(stem);
}

export function kindOf(value: readonly Word[]): ValueKind {
  const words = value.filter((word, index) => index > 0 || !/^(?:the|our|only|about|around)$/i.test(word.text));
  const [first, ...rest] = words;
  if (!first) return { family: "words", sort: "" };

  const times = words.flatMap(({ text }) => matching(TIMES, text) ?? []);
  if (
    times.length > 0 &&
    words.every((word) => matching(TIMES, word.text) || word.kind === "number" || isFunctionWord(word))
  )
    return { family: "time", sort: [...new Set(times)].sort().join(" ") };
  if (first.kind === "number") {
    // Only the first word is the unit: "per minute" and "per day" are two limits.
    const unit = rest.map(({ stem }, index) => (index === 0 && matching(DIMENSIONS, stem)) || stem);
    const sort = [...(first.stem.match(/[$€£]/) ?? []), ...unit].join(" ");
    return { family: sort ? "quantity" : "number", sort };
  }
  const product = productSort(words);
  if (product) return { family: "product", sort: product };
  const address = rest.length === 0 && matching(ADDRESSES, first.text);
  if (address) return { family: "address", sort: address };
  if (rest.length === 0 && /^\+?[\d-]{7,}$/.test(first.text)) return { family: "address", sort: "phone" };
  const isName = first.kind === "name" && rest.every(({ kind, stem }) => kind !== "word" || stem === "of");
  return isName ? { family: "name", sort: nameSort(words) } : { family: "words", sort: "" };
}

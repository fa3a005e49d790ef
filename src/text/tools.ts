import { fold } from "./terms.ts";

/** Well-known tools and languages: the usual name, then any aliases. */
const TOOLS = `
  PostgreSQL postgres psql, MySQL, MariaDB, SQLite sqlite3, MongoDB mongo, Redis, Valkey, Memcached, Elasticsearch,
  OpenSearch, DynamoDB, Cassandra, ClickHouse, BigQuery, Snowflake, DuckDB, Kafka, RabbitMQ, NATS, Celery, Airflow, dbt,
  Spark, JavaScript js, TypeScript ts, Python, Go golang, Rust, Java, Kotlin, Swift, Ruby, PHP, C++ cpp, C# csharp,
  Elixir, Scala, SQL, Bash, Node.js node nodejs, Deno, Bun, React reactjs, Vue vuejs, Svelte, Angular, Next.js nextjs,
  Expo, Flutter, Express, Hono, Django, Flask, FastAPI, Rails, Spring, Laravel, GraphQL, gRPC, Tailwind tailwindcss,
  Redux, Prisma, SQLAlchemy, pandas, NumPy, PyTorch, TensorFlow, npm, pnpm, Yarn, pip, Poetry, uv, Cargo, Maven, Gradle,
  Bazel, Webpack, Vite, esbuild, Babel, ESLint, Prettier, Biome, Ruff, mypy, Jest, Vitest, pytest, Playwright, Cypress,
  Docker, Kubernetes k8s, Helm, Terraform, Pulumi, Ansible, nginx, Caddy, Git, GitHub, GitLab, Jenkins, CircleCI, AWS,
  S3, GCP, Azure, Cloudflare, Vercel, Heroku, Prometheus, Grafana, Datadog, Sentry, Stripe, Slack, Jira, Figma, Linux,
  macOS, Windows, Android, iOS, Vim, Neovim nvim, Emacs, Xcode, Chrome, Firefox, Safari, Ollama
`;

/** Also plain English words: a tool only with its capital, inside a sentence. */
const ALSO_WORDS =
  /^(?:go|swift|rust|spark|react|express|spring|rails|flask|yarn|poetry|cargo|helm|slack|stripe|windows|bun|expo|angular|prettier|jest|sentry|safari|flutter|ruby|node)$/;

let names: Map<string, string> | undefined;

function namesByAlias(): Map<string, string> {
  names ??= new Map(
    TOOLS.split(",").flatMap((entry) => {
      const spellings = entry.trim().split(" ");
      return spellings.map((spelling) => [fold(spelling), spellings[0] as string] as const);
    }),
  );
  return names;
}

/** The tool's usual name. */
export function toolNamed(name: string): string | undefined {
  return namesByAlias().get(fold(name));
}

/** The tool that a word of running text means, if any. */
export function toolMeantBy(word: string, opensSentence: boolean): string | undefined {
  if (!ALSO_WORDS.test(word.toLowerCase())) return toolNamed(word);
  return /^[A-Z]/.test(word) && !(opensSentence && word === "Go") ? toolNamed(word) : undefined;
}

export function aliasesOfTool(name: string): string[] {
  return [...namesByAlias()].filter(([alias, tool]) => tool === name && alias !== fold(name)).map(([alias]) => alias);
}

import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import envPaths from "env-paths";
import type { ParseError } from "jsonc-parser";
import * as z from "zod/mini";
import { ServerSettings } from "../model/access.ts";
import { DispatchSettings } from "../model/dispatch-settings.ts";
import { EMBEDDING_PROVIDERS, type EmbeddingOptions, EmbeddingSettings } from "../model/embedding.ts";
import { TenaxError } from "../model/errors.ts";
import * as field from "../model/fields.ts";
import { LIMITS } from "../model/limits.ts";
import { LlmSettings } from "../model/llm.ts";
import { Rule } from "../model/namespace.ts";
import { type IndexOptions, IndexSettings } from "../model/outside-index.ts";
import { parse } from "../model/parse.ts";
import { RemoteSettings } from "../model/sync.ts";
import { type Tuning, TuningChanges, tuned } from "../model/tuning.ts";
import { lazy } from "../util/lazy.ts";
import { CLOUD_VARIABLES, isCloud, loginOf } from "./cloud/variables.ts";
import { decodeUtf8 } from "./files/decode.ts";
import { type GraphAddress, graphAddressOf } from "./graph/address.ts";
import { variablesOf } from "./remotes/addresses.ts";
import { type Environment, isDaemonOff, settingsPath, tenaxHome } from "./system/environment.ts";
import { absolute } from "./system/folders.ts";

/** "local" runs the model on the native runtime where it is installed, and "wasm" never does. */
const EMBEDDERS = ["local", "wasm", "none", ...EMBEDDING_PROVIDERS] as const;
export type EmbedderName = (typeof EMBEDDERS)[number];

const Settings = lazy(() =>
  z.strictObject({
    embedder: z.optional(z.enum(EMBEDDERS)),
    modelDir: z.optional(field.text(LIMITS.pathBytes)),
    namespace: z.optional(field.name()),
    databaseUrl: z.optional(field.text(LIMITS.pathBytes)),
    graphUrl: z.optional(field.text(LIMITS.pathBytes)),
    daemon: z.optional(z.boolean()),
    // Checked apart, since most runs have none of them and their schemas are large.
    tuning: z.optional(z.unknown()),
    rules: z.optional(z.unknown()),
    llm: z.optional(z.unknown()),
    embedding: z.optional(z.unknown()),
    index: z.optional(z.unknown()),
    servers: z.optional(z.unknown()),
    remotes: z.optional(z.unknown()),
    dispatch: z.optional(z.unknown()),
  }),
);

const SECTIONS = {
  tuning: () => TuningChanges,
  rules: () => z.array(Rule),
  llm: () => LlmSettings,
  embedding: () => EmbeddingSettings,
  index: () => IndexSettings,
  servers: () => z.array(ServerSettings),
  remotes: () => z.array(RemoteSettings),
  dispatch: () => z.array(DispatchSettings),
};

type Settings = Omit<z.output<typeof Settings>, keyof typeof SECTIONS> & {
  tuning?: TuningChanges;
  rules?: Rule[];
  llm?: LlmSettings;
  embedding?: EmbeddingSettings;
  index?: IndexSettings;
  servers?: ServerSettings[];
  remotes?: RemoteSettings[];
  dispatch?: DispatchSettings[];
};

export interface Config {
  home: string;
  embedder: EmbedderName;
  modelDir: string;
  /** Where the model is downloaded from; undefined when the user has switched downloads off. */
  modelHub: string | undefined;
  namespace: string | undefined;
  /** Whether hooks and the MCP server may start the daemon. */
  daemon: boolean;
  databaseUrl: string | undefined;
  embedding: EmbeddingSettings | undefined;
  /** `embedding` was written for the file's provider, which a variable or an option may override. */
  isEmbeddingOfProvider: boolean;
  /** A search index outside the database. */
  index: IndexSettings | undefined;
  /** A graph database that follows the records. */
  graph: GraphAddress | undefined;
  servers: ServerSettings[];
  /** As written: a path may be relative to the home. */
  remotes: RemoteSettings[];
  /** As the file has them now, since a server or a program outlives the rule that seals a project. */
  rules(): Promise<Rule[]>;
  dispatch: DispatchSettings[];
  /** Undefined unless the user has turned one on. */
  llm: LlmSettings | undefined;
  tuning: Tuning;
  /** Where the hosts' folders, and a key that the settings name, are looked up. */
  env: Environment;
}

/** The variables from which these settings take keys and tokens. */
export function keyVariablesOf(config: Config): string[] {
  const { databaseUrl, embedder, embedding, llm, index, graph, servers, remotes } = config;
  const ofCloud = embedder === "bedrock" ? CLOUD_VARIABLES.aws : embedder === "vertex" ? CLOUD_VARIABLES.gcp : [];
  const login = loginOf(databaseUrl ?? "") ?? "";
  const ofDatabase = isCloud(login) ? CLOUD_VARIABLES[login] : [];
  const ofGraph = graph?.kind === "neptune" ? CLOUD_VARIABLES.aws : [];
  const ofPeers = [...servers.map(({ tokenEnv }) => tokenEnv), ...remotes.flatMap(variablesOf)];
  const names = [
    embedding?.apiKeyEnv ?? ofCloud,
    llm?.apiKeyEnv,
    ofDatabase,
    index?.secretEnv,
    ofGraph,
    ofPeers,
  ].flat();
  return [...new Set(names.flatMap((name) => (name && /^\w+$/.test(name) ? name : [])))];
}

function checked(settings: unknown, source: string): Settings {
  try {
    const parsed: Record<string, unknown> = parse(Settings, settings);
    for (const [name, schema] of Object.entries(SECTIONS)) {
      if (parsed[name] !== undefined) Object.assign(parsed, parse(z.object({ [name]: schema() }), parsed));
    }
    return parsed as Settings;
  } catch (cause) {
    if (!(cause instanceof TenaxError)) throw cause;
    throw new TenaxError("invalid_config", `In ${source}: ${cause.message}`, { cause });
  }
}

async function readJsonc(path: string): Promise<{ rules?: unknown }> {
  if (!existsSync(path)) return {};
  const jsonc = await import("jsonc-parser");
  const text = decodeUtf8(readFileSync(path), path);
  const errors: ParseError[] = [];
  const settings = jsonc.parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [first] = errors;
  if (!first) return settings ?? {};
  const line = text.slice(0, first.offset).split("\n").length;
  const cause = jsonc.printParseErrorCode(first.error);
  throw new TenaxError("invalid_config", `${path} is not valid JSON: ${cause} on line ${line}. Fix or remove it.`);
}

/** Reads again only after a change. A fault in another setting does not stop a process that is running. */
function rulesReader(path: string): Config["rules"] {
  let known: { version: string; rules: Rule[] } | undefined;
  return async () => {
    const stats = statSync(path, { throwIfNoEntry: false });
    const version = [stats?.ino, stats?.ctimeMs, stats?.size].join();
    if (known?.version !== version) {
      const { rules } = await readJsonc(path);
      known = { version, rules: rules === undefined ? [] : (checked({ rules }, path).rules ?? []) };
    }
    return known.rules;
  };
}

/** A section of the settings, for a container that has no file. */
function jsonIn(env: Environment, variable: string): unknown {
  try {
    return env[variable] ? JSON.parse(env[variable]) : undefined;
  } catch {
    throw new TenaxError("invalid_config", `${variable} is not valid JSON. Fix or unset it.`);
  }
}

/** Options override the environment, which overrides config.jsonc in the home. */
export async function loadConfig(
  options: Omit<Settings, "embedding" | "index"> & {
    home?: string;
    embedding?: EmbeddingOptions;
    index?: IndexOptions;
  },
  env: Environment,
): Promise<Config> {
  const home = tenaxHome(env, options.home);
  const path = settingsPath(home);
  const file = existsSync(path) ? checked(await readJsonc(path), path) : {};
  const { modelDir = env.TENAX_MODEL_DIR || undefined, embedder = env.TENAX_EMBEDDER || undefined } = options;
  const {
    namespace = env.TENAX_NAMESPACE || undefined,
    tuning,
    embedding,
    index = jsonIn(env, "TENAX_INDEX"),
  } = options;
  const chosen = { embedder, modelDir, namespace, tuning, embedding, index };
  // The usual case needs no schema, and building the first one takes a hook a twentieth of its time.
  const isUsual =
    [options.modelDir, namespace, tuning, embedding, index].every((value) => value === undefined) &&
    EMBEDDERS.some((known) => known === (embedder ?? "local"));
  const given = isUsual ? (chosen as Settings) : checked(chosen, "the options or TENAX_ variables");
  const cacheFolder = join(envPaths("tenax", { suffix: "" }).cache, "models");
  const databaseUrl = options.databaseUrl || env.TENAX_DATABASE_URL || file.databaseUrl;
  const graphUrl = env.TENAX_GRAPH_URL || file.graphUrl;
  return {
    home,
    embedder: given.embedder ?? file.embedder ?? "local",
    modelDir: given.modelDir ? absolute(given.modelDir, ".") : absolute(file.modelDir ?? cacheFolder, home),
    modelHub: /^(?:1|true)$/i.test(env.HF_HUB_OFFLINE ?? "") ? undefined : env.HF_ENDPOINT || "https://huggingface.co",
    namespace: given.namespace ?? file.namespace,
    daemon: !isDaemonOff(env) && file.daemon !== false,
    databaseUrl,
    embedding: given.embedding ?? file.embedding,
    isEmbeddingOfProvider: !given.embedding && EMBEDDING_PROVIDERS.some((provider) => provider === file.embedder),
    index: given.index ?? file.index,
    graph: graphUrl ? graphAddressOf(graphUrl, databaseUrl) : undefined,
    servers: env.TENAX_URL ? [{ url: env.TENAX_URL }] : (file.servers ?? []),
    remotes: file.remotes ?? [],
    rules: rulesReader(path),
    dispatch: file.dispatch ?? [],
    llm: file.llm,
    tuning: tuned(file.tuning, given.tuning),
    env,
  };
}

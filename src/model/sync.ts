// The settings of a remote, and the inputs and results of syncing.
import * as z from "zod/mini";
import { lazy } from "../util/lazy.ts";
import * as field from "./fields.ts";
import { LIMITS } from "./limits.ts";
import { SyncProblem, SyncReport } from "./sync-report.ts";

const path = () => field.text(LIMITS.pathBytes).check(z.trim());

const remoteOptions = () => ({
  projects: field.optional(
    'Only these projects, and "global" if it is named. Default: all that are not sealed or off',
    field.list(field.name(), LIMITS.bulkItems).check(z.minLength(1, "is empty. Name a project, or leave it out")),
  ),
  keyFile: field.optional("Encrypt with the age key in this file", path()),
  endpoint: field.optional("For a bucket outside AWS or an emulator, the service's URL", path()),
  region: field.optional("The region of a bucket or a DynamoDB table", field.name()),
  tokenEnv: field.optional("The variable that holds a server's token. Default: TENAX_TOKEN", field.name()),
});

/** An entry of `remotes` in config.jsonc. */
export const RemoteSettings = lazy(() => z.strictObject({ address: path(), ...remoteOptions() }));
export type RemoteSettings = z.output<typeof RemoteSettings>;

const remote = (description: string) => field.about(description, path());

const choices = () => ({
  ...remoteOptions(),
  encrypt: field.optional("Encrypt with the key in the home's sync.key, which is made if missing", z.boolean()),
});

export const SyncInput = lazy(() =>
  z.strictObject({
    remote: z.optional(
      remote("A folder, an s3://, dynamodb:// or cosmos:// address, or a server's URL. Default: every kept remote"),
    ),
    ...choices(),
  }),
);
export type SyncInput = z.output<typeof SyncInput>;

export const AddRemoteInput = lazy(() =>
  z.strictObject({
    remote: remote("A folder, an s3://, dynamodb:// or cosmos:// address, or a server's URL"),
    ...choices(),
  }),
);
export type AddRemoteInput = z.output<typeof AddRemoteInput>;

export const RemoveRemoteInput = lazy(() => z.strictObject({ remote: remote("Its address") }));
export type RemoveRemoteInput = z.output<typeof RemoveRemoteInput>;

export const RemoteOutcome = lazy(() =>
  z.extend(SyncReport, {
    address: z.string(),
    /** Why the sync stopped short, such as a remote that cannot be reached. The counts are then 0. */
    error: z.nullable(z.string()),
  }),
);
export type RemoteOutcome = z.output<typeof RemoteOutcome>;

export const Synced = lazy(() =>
  z.object({
    /** False if any remote has an error or a problem. */
    ok: z.boolean(),
    remotes: z.array(RemoteOutcome),
    /** The key file that this call made. */
    createdKey: z.optional(z.string()),
  }),
);
export type Synced = z.output<typeof Synced>;

export const Remotes = lazy(() => z.object({ remotes: z.array(RemoteSettings) }));
export type Remotes = z.output<typeof Remotes>;

/** How the latest sync with a remote went. */
export const RemoteHealth = lazy(() =>
  z.object({
    address: z.string(),
    /** When a sync last ran to its end. */
    syncedAt: z.nullable(z.string()),
    error: z.nullable(z.string()),
    problems: z.array(SyncProblem),
  }),
);
export type RemoteHealth = z.output<typeof RemoteHealth>;

export const SyncStatus = lazy(() =>
  z.object({
    ok: z.boolean(),
    remotes: z.array(
      z.extend(RemoteHealth, {
        /** False for one that was only synced with by hand. */
        kept: z.boolean(),
        encrypted: z.boolean(),
        projects: z.nullable(z.array(z.string())),
        /** Records that this machine has yet to send. Null when that cannot be told. */
        waiting: z.nullable(z.number()),
      }),
    ),
    /** The teams' servers that this machine keeps a replica of. */
    servers: z.array(z.extend(RemoteHealth, { waiting: z.number() })),
  }),
);
export type SyncStatus = z.output<typeof SyncStatus>;

/** One line for each thing that went wrong. */
export function troublesOf({ error, problems }: Pick<RemoteHealth, "error" | "problems">): string[] {
  return [...(error ? [error] : []), ...problems.map(({ message }) => message)];
}

export const isSound = (remote: Pick<RemoteHealth, "error" | "problems">): boolean => troublesOf(remote).length === 0;

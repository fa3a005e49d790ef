// The checks of `doctor`: the home's files, the store, the models and the agents.
import { existsSync, statSync } from "node:fs";
import { messageOf } from "../../model/errors.ts";
import { formatBytes } from "../../model/limits.ts";
import type { Check, Diagnosis, DoctorInput } from "../../model/repair.ts";
import { git } from "../../providers/git/repository.ts";
import { localStatePath } from "../../providers/system/environment.ts";
import { foldersUpFrom } from "../../providers/system/folders.ts";
import { isWritable } from "../../providers/system/sqlite.ts";
import { damagedPathOf } from "../../store/sqlite/local-state-file.ts";
import type { Engine } from "../core/engine.ts";
import { isStoreMissing } from "../core/open.ts";
import { pendingVectors, settle } from "../core/pending-vectors.ts";
import { knownBackups } from "../maintenance/backup-catalogue.ts";
import { checkFollowers, feedFollowers } from "../maintenance/followers.ts";
import { checkAgents } from "./health.ts";
import { checkModel } from "./model-check.ts";
import { integrityChecks, report } from "./repair.ts";
import { checkSecrets } from "./secrets.ts";

type Finding = Omit<Check, "name">;

async function checkMissingStore(engine: Engine): Promise<Finding> {
  const { home } = engine.config;
  const nearest = [...foldersUpFrom(home)].find((folder) => existsSync(folder)) ?? home;
  if (!statSync(nearest).isDirectory() || !isWritable(nearest))
    return {
      status: "error",
      detail: `none can be created in ${home}. Set TENAX_HOME to a folder that you may write to.`,
    };
  if ((await knownBackups(engine)).length > 0)
    return {
      status: "reduced",
      detail: `there is none in ${home}, but there are backups. See \`tenax backup --list\`.`,
    };
  return { status: "ok", detail: `none yet. The first write creates it in ${home}` };
}

async function checkPrivacy({ store, config }: Engine): Promise<Finding> {
  if (config.databaseUrl) return { status: "ok", detail: "the database decides who may connect" };
  if (process.platform === "win32") return { status: "ok", detail: "the store has the access rights of its folder" };
  const { location } = await store.describe();
  if (isStoreMissing(config) || (statSync(location).mode & 0o077) === 0)
    return { status: "ok", detail: "only you can read the store" };
  return { status: "reduced", detail: `other users can read the store. Run: chmod 600 ${location}` };
}

async function checkLocalState(engine: Engine): Promise<Finding> {
  const path = localStatePath(engine.config.home);
  if (!existsSync(path)) return { status: "ok", detail: "none yet" };
  await (await engine.localState()).verify();
  const damaged = damagedPathOf(path);
  if (!existsSync(damaged)) return { status: "ok", detail: path };
  return {
    status: "reduced",
    detail:
      "it was damaged, and a new one was started. No memory was lost, but pauses, queued capture and the count of " +
      `LLM spending were. Delete ${damaged} to clear this.`,
  };
}

async function checkStore(engine: Engine, quick = false): Promise<Check[]> {
  if (isStoreMissing(engine.config)) return [{ name: "store", ...(await checkMissingStore(engine)) }];
  const faults = quick ? [] : await (await engine.store.maintenance()).audit();
  const { location, bytes, engine: database } = await engine.store.describe();
  if (faults.some(({ kind }) => kind === "database"))
    return [{ name: "store", status: "error", detail: `${location} is damaged: ${await report(engine, faults)}` }];
  const detail = `${location}, ${formatBytes(bytes)}, ${database}`;
  if (quick)
    return [{ name: "store", status: "ok", detail: `${detail}. It opens; \`tenax doctor\` checks every record` }];
  return [{ name: "store", status: "ok", detail }, ...(await integrityChecks(engine, faults))];
}

async function checkEntailment({ entailment }: Engine): Promise<Finding> {
  if (!entailment) return { status: "ok", detail: 'not used: the embedder is set to "none"' };
  try {
    return { status: "ok", detail: await entailment.inspect() };
  } catch (error) {
    return { status: "reduced", detail: `similar memories are compared by rules alone: ${messageOf(error)}.` };
  }
}

async function checkVectors(engine: Engine): Promise<Finding> {
  const pending = await pendingVectors(engine);
  if (pending === 0) return { status: "ok", detail: "none is waiting" };
  return {
    status: "reduced",
    detail: `${pending} to fill in. Searches do that as they go, or run \`tenax doctor --fix\`.`,
  };
}

async function checkGit(): Promise<Finding> {
  const version = await git(".", "--version");
  if (version) return { status: "ok", detail: version };
  return { status: "reduced", detail: "git is not on the PATH, so a second clone of a project is not recognised" };
}

const CHECKS = {
  journal: checkLocalState,
  privacy: checkPrivacy,
  model: checkModel,
  entailment: checkEntailment,
  vectors: checkVectors,
  git: checkGit,
};

function failed(name: string): (error: unknown) => Check[] {
  return (error) => [{ name, status: "error", detail: messageOf(error) }];
}

export async function doctor(engine: Engine, { fix, quick }: DoctorInput): Promise<Diagnosis> {
  if (fix) {
    engine.embeddings.resume();
    await engine.embeddings.download();
    await engine.embeddings.migrate();
    await engine.embeddings.embed([]);
    await settle(engine);
    await feedFollowers(engine, "audit");
  }
  const checks = await checkStore(engine, quick).catch(failed("store"));
  for (const [name, check] of Object.entries(CHECKS)) {
    const finding = await check(engine).catch((error): Finding => ({ status: "error", detail: messageOf(error) }));
    checks.push({ name, ...finding });
  }
  checks.push(...(await checkFollowers(engine).catch(failed("outside indexes"))));
  checks.push(...(await checkAgents(engine).catch(failed("agents"))));
  // A damaged store is neither scanned nor rewritten.
  const isDamaged = checks.some(({ name, status }) => name === "store" && status === "error");
  if (!isDamaged && (fix || !quick)) checks.push(...(await checkSecrets(engine, fix).catch(failed("secrets"))));
  return { healthy: checks.every(({ status }) => status !== "error"), checks };
}

// Shows what the hooks injected, and lets the user correct a wrong memory.
import type { InjectionList, LastInput, WrongInput, WrongResult } from "../../model/hooks.ts";
import type { Engine } from "../core/engine.ts";
import { target } from "../core/namespaces.ts";
import { findMemory, present } from "../core/records.ts";
import { giveFeedback } from "../maintenance/learning/feedback.ts";
import { forget } from "../write/edit.ts";
import { save } from "../write/save.ts";

export async function lastInjections(
  engine: Engine,
  { namespace, allProjects, limit }: LastInput,
): Promise<InjectionList> {
  const name = allProjects ? undefined : (await target(engine, namespace)).name;
  return { injections: await (await engine.localState()).activity.injections(name, limit) };
}

export async function wrong(engine: Engine, { id, correction }: WrongInput): Promise<WrongResult> {
  const { namespace, memory } = await findMemory(engine, id);
  const { category, tags, pinned, visibility } = memory;
  const saved = correction
    ? await save(engine, {
        namespace: namespace.id,
        content: correction,
        category,
        tags,
        pinned,
        // A correction that is about its author is not public just because the mistake was.
        visibility: visibility === "public" && !memory.stated.includes("visibility") ? undefined : visibility,
        supersedes: memory.id,
      })
    : await forget(engine, { id });
  await giveFeedback(engine, { id, kind: "corrected" });
  return {
    retired: present(await findMemory(engine, id)),
    replacement: correction ? present(await findMemory(engine, saved.id)) : null,
  };
}

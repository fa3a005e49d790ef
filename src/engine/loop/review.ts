// Seeing what the agents were given, and putting it right.
import type { InjectionList, LastInput, WrongInput, WrongResult } from "../../model/loop.ts";
import { target } from "../access/namespaces.ts";
import { findMemory, present } from "../access/records.ts";
import type { Engine } from "../engine.ts";
import { giveFeedback } from "../learning/feedback.ts";
import { forget } from "../remember/edit.ts";
import { save } from "../remember/save.ts";

export async function lastInjections(
  engine: Engine,
  { namespace, allProjects, limit }: LastInput,
): Promise<InjectionList> {
  const name = allProjects ? undefined : (await target(engine, namespace)).name;
  return { injections: await (await engine.journal()).activity.injections(name, limit) };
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

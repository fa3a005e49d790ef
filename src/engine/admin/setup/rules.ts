// Edits the rules in config.jsonc. What they cover is decided in engine/core/rules.ts.
import * as z from "zod/mini";
import { quote, TenaxError } from "../../../model/errors.ts";
import { Rule } from "../../../model/namespace.ts";
import { parse } from "../../../model/parse.ts";
import type { Rules, RuleTarget } from "../../../model/setup.ts";
import { Draft } from "../../../providers/config-files/draft.ts";
import { JsonFile } from "../../../providers/config-files/json.ts";
import { normaliseRemote } from "../../../providers/git/repository.ts";
import { settingsPath } from "../../../providers/system/environment.ts";
import { absolute } from "../../../providers/system/folders.ts";
import { REDACTED } from "../../../text/redact.ts";
import type { Engine } from "../../core/engine.ts";

const RULES = ["rules"];

const settingsOf = ({ config }: Engine): Draft => new Draft(settingsPath(config.home));
const rulesIn = (json: JsonFile): Rule[] => parse(z.array(Rule), json.get(RULES) ?? []);

/** One spelling: an absolute path, or a remote without its scheme and credentials. */
function canonical({ path, remote = "" }: RuleTarget, base: string): RuleTarget {
  if (path) return { path: absolute(path, base) };
  const url = remote.trim();
  return { remote: url.includes(":") ? normaliseRemote(url, base) : url.replace(/(?:\.git)?\/*$/, "").toLowerCase() };
}

function positionsOf(engine: Engine, json: JsonFile, target: RuleTarget): number[] {
  return rulesIn(json).flatMap((rule, index) => {
    const { path, remote } = canonical(rule, engine.config.home);
    return path === target.path && remote === target.remote ? index : [];
  });
}

function edited(engine: Engine, edit: (json: JsonFile) => void): Rules {
  const file = settingsOf(engine);
  const json = new JsonFile(file);
  edit(json);
  file.save(0o600);
  return { rules: rulesIn(json) };
}

export async function listRules(engine: Engine): Promise<Rules> {
  return { rules: rulesIn(new JsonFile(settingsOf(engine))) };
}

export async function addRule(engine: Engine, { mode, ...given }: Rule): Promise<Rules> {
  const target = canonical(given, engine.cwd);
  // Such a rule would look as if it protected something.
  if (target.remote?.toUpperCase().includes(REDACTED)) {
    throw new TenaxError("invalid_input", "remote looks as if it holds a secret. Give it as host/owner/name.");
  }
  return edited(engine, (json) => {
    const positions = positionsOf(engine, json, target);
    if (positions.length === 0) json.append(RULES, { ...target, mode });
    for (const position of positions) json.set([...RULES, position, "mode"], mode);
  });
}

export async function removeRule(engine: Engine, given: RuleTarget): Promise<Rules> {
  const target = canonical(given, engine.cwd);
  return edited(engine, (json) => {
    const positions = positionsOf(engine, json, target);
    if (positions.length === 0) {
      const name = quote(target.path ?? target.remote ?? "");
      throw new TenaxError("not_found", `There is no rule for ${name}. See \`tenax rules list\`.`);
    }
    for (const position of positions.reverse()) json.remove([...RULES, position]);
  });
}

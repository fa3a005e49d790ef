// Whether a statement holds beyond the project where it was said.
import { CUES } from "./cues.ts";
import { anyOf, opensWith, plainForm, words } from "./wording.ts";

const IN_EVERY_PROJECT = anyOf`
  (?:in|for|on|across|to) (?:all|any|every|each) (?:of )?(?:my |our )?(?:other |future )?(?:projects?|repos?|repositor(?:y|ies)|codebases?)(?! (?:in|of|under|that|with) )
  | across (?:my )?(?:projects|repos) | (?:whatever|whichever|regardless of|no matter) (?:the |which |what )?(?:project|repo)
  | not (?:just|only) (?:in |for )?this (?:project|repo) | (?:^|, )globally | global (?:rule|preference) | remember (?:this |that )?globally
  | (?:everywhere|wherever) i (?:work|code)`;
const IN_EVERY_PROJECT_ABROAD = words`
  in_allen_(?:meinen_)?projekten en_todos_(?:mis|los)_proyectos we_wszystkich_(?:moich_)?projektach во_всех_(?:моих_)?проектах
  dans_tous_(?:mes|les)_projets 所有项目 すべてのプロジェクト 全プロジェクト 모든_프로젝트`;
const LIMITS_IT = anyOf`not (?:in|for|on|across|to) (?:all|every) | (?:does|do) not (?:apply|hold) | except | (?<!not )(?:only|just) (?:in|for) this`;
const OWN_SETUP = opensWith`i (?:am|use|work|live|speak) | my`;

/** The person says that it holds in all their projects. */
export function isGeneral(text: string): boolean {
  const plain = plainForm(text);
  return (IN_EVERY_PROJECT.test(plain) || IN_EVERY_PROJECT_ABROAD.test(plain)) && !LIMITS_IT.test(plain);
}

/** A rule or a fact of the person's own that could hold in any project, as it is not tied to this one. */
export function isPortable({ content, category }: { content: string; category: string }): boolean {
  const plain = plainForm(content);
  return !CUES.project.test(plain) && (category === "preference" || (category === "entity" && OWN_SETUP.test(plain)));
}

import { sentencesOf } from "../shorten.ts";
import { typedProse } from "./prose.ts";
import { anyOf, opensWith, plainForm } from "./wording.ts";

const WORKS = anyOf`
  (?:works?|working|pass(?:es)?|passing|green|builds|loads|runs|compiles|connects|gone|fixed|stable|fine|fast|properly|correctly) (?:now|again)
  | (?:shows? up|renders?|starts?|boots?|deploys?|installs?|goes through|as expected|all good) (?:now|again)
  | now (?:it |they |everything |all )?(?:is |are )?(?:works?|working|pass(?:es)?|green|builds|loads|compiles)
  | (?:that|this|it|which|you) (?:has |have )?(?:\w+ly )?(?:fixed|solved|sorted|resolved|cured|nailed|did|fixes) (?:it|the \w+)
  | (?:that|this|it|which) (?:finally )?worked | it (?:finally )?(?:works|is working) | did the trick
  | (?:that|this) was (?:it|the (?:problem|issue|cause|culprit|fix)) | (?:all|is|are|went) green
  | back (?:to normal|up)
  | (?:problem|issue|bug|errors?|crash|warnings?|leak|flakiness)(?:'s)? (?:is |are |has |have )?(?:gone|solved|fixed|resolved|went away|disappeared|stopped)
  | no more (?:\w+ )?(?:errors?|crashes|warnings|timeouts|failures|flakes|\d+s)
  | (?:tests?|build|ci|suite|pipeline) (?:all )?(?:pass(?:es|ed)?|succeeded)
  | works (?:perfectly|great|fine|like a charm)
  | ^(?:(?:yes|yep|yup|yeah|ok|great|nice|perfect|thanks)\W+)?(?:fixed|solved|works|worked|confirmed|bingo)(?=[,.!]|$)`;
/** Before the good news, these make it a hope, a condition or an order. */
const DOUBTED = anyOf`
  not | never | if | unless | whether | until | once | hope\w* | should | would | maybe | might | thought | check
  | see | make | ensure | verify | nothing | none | only | want | need | how | why | so that`;
const ASKS = opensWith`(?:does|did|is|are|has) (?:it|that|this|the(?! trick))`;
const STILL_BROKEN = anyOf`
  still (?:\w+ )?(?:fail\w*|br[oe]\w+|crash\w*|hang\w*|red|not|no|get\w*|see\w*|happen\w*|the same|there|errors?|throw\w*|slow)
  | same (?:error|problem|issue) | but (?:\w+ ){0,4}(?:fail\w*|broken?|crash\w*|not) | (?:locally|on my machine),? but`;

/** Whether a person says that a fix worked. A bare "ok" or "thanks" says only that it was read. */
export function confirmsFix(text: string): boolean {
  const sentences = sentencesOf(typedProse(text)).map(plainForm);
  if (sentences.some((sentence) => STILL_BROKEN.test(sentence))) return false;
  return sentences.some((sentence) => {
    const works = WORKS.exec(sentence);
    if (!works || ASKS.test(sentence) || /^[^,]*\?$/.test(sentence.slice(works.index))) return false;
    return !DOUBTED.test(sentence.slice(0, works.index));
  });
}

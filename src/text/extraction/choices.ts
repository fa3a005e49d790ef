// Decisions that only the exchange makes whole: an option picked, a proposal accepted, a command turned down for another.
import { toolNamed } from "../entities.ts";
import { terms } from "../terms.ts";
import { sentencesIn, type Turn } from "./candidates.ts";
import { CUES, PRETENCE } from "./cues.ts";
import { anyOf, LONGEST_STATEMENT, namesIn, opensWith, plainForm } from "./wording.ts";

const ALTERNATIVES = /([\w.+#-]*[\w+#]),? or (?:use )?([\w.+#-]*[\w+#])/;
const RECOMMENDS = /^I(?: would|['’]d)? (?:recommend|suggest|propose|go with) (?:that )?(?:we )?(.{10,})/;
const AGREES = opensWith`yes | yeah | yep | ok | okay | sure | agreed | sounds good | makes sense | go ahead | do it`;
const OBJECTS = anyOf`but | no | not | wait | instead | later | first`;
const LONGEST_ASSENT = 60;

/** "SQS. nobody here can run a cluster", said to "Kafka or SQS?" */
function optionPicked(answer: string, offer: readonly string[]): string | undefined {
  const options = (offer.at(-1)?.endsWith("?") && ALTERNATIVES.exec(offer.slice(-2).join(" "))?.slice(1)) || [];
  const [pick = "", reason] = answer.split(/(?<=[.!]) (.*)| because (.*)|(?<=^\S+), (.*)/).filter(Boolean);
  const words = plainForm(pick).split(/[\s,!]+|\.$/);
  const [chosen, other] = options.filter((option) => words.includes(option.toLowerCase()));
  const areNames =
    options.some(toolNamed) || (reason !== undefined && options.every((option) => namesIn(`or ${option}`).length > 0));
  if (
    !chosen ||
    other ||
    !areNames ||
    pick.length > LONGEST_ASSENT ||
    OBJECTS.test(words.join(" ")) ||
    answer.includes("?")
  )
    return undefined;
  const topic = /\b[Ff]or ((?!now|you|this|that|it\b)[\w -]{3,50})[:,?]/.exec(offer.join(" "))?.[1];
  const why = reason && terms(reason).length > 1 ? `: ${reason}` : "";
  return `Chose ${chosen} over ${options.find((option) => option !== chosen)}${topic ? ` for ${topic}` : ""}${why}`;
}

/** "Use pnpm", said to a proposed `npm install`. */
function commandReplaced(answer: string, offer: readonly string[]): string | undefined {
  const program = /^Proposed: `(?:cd \S+ && )?(?:sudo )?([a-z][\w.-]*)/.exec(offer[0] ?? "")?.[1];
  const other = /^(?:(?:no,?|please|just|we|i) )*use `?([a-z][\w.-]*\w)`?(?: (?:instead|here|please))*[.!]*$/i.exec(
    answer,
  )?.[1];
  return program && other && other !== program && toolNamed(other) ? `Use ${other}, not ${program}` : undefined;
}

/** The agent's recommendation of one named thing over another, once the person has said yes and no more. */
function proposalAccepted(answer: string, offer: readonly string[]): string | undefined {
  const reply = plainForm(answer);
  if (reply.length > LONGEST_ASSENT || !AGREES.test(reply) || OBJECTS.test(reply) || reply.includes("?"))
    return undefined;
  const proposal = offer.length <= 2 && offer.map((sentence) => RECOMMENDS.exec(sentence)?.[1]).findLast(Boolean);
  if (!proposal || namesIn(`on ${proposal}`).length === 0) return undefined;
  return [CUES.reason, CUES.contrast].some((cue) => cue.test(plainForm(proposal))) ? `Agreed: ${proposal}` : undefined;
}

/** The decision, and the turn whose words it is in. */
export function choiceIn(turn: Turn, offer: Turn | undefined): { content: string; from: Turn } | undefined {
  const [answer = "", more] = turn.lines;
  if (offer?.role !== "assistant" || more || answer.length > LONGEST_STATEMENT / 2) return undefined;
  if ([CUES.passing, CUES.unsure, PRETENCE].some((cue) => cue.test(plainForm(answer)))) return undefined;
  const sentences = sentencesIn(offer).filter(({ length }) => length <= LONGEST_STATEMENT / 2);
  const said = commandReplaced(answer, sentences) ?? optionPicked(answer, sentences);
  const content = said ?? proposalAccepted(answer, sentences);
  return content && content.length <= LONGEST_STATEMENT ? { content, from: said ? turn : offer } : undefined;
}

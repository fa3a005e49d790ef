import { terms } from "./terms.ts";

/** Words that steer a conversation without naming a subject. */
const STEERING = `
  actually agreed ahead alright anyway appreciate approved awesome back better briefly bye carry cheers continue cool
  correct done exactly excellent explain fine finish first fix go good great hello hmm keep last left lgtm like look
  lot makes maybe mean mind morning nah never next nice nope nothing off option perfect proceed retry right say second
  see sense shorter sorry sounds stop sure tell thing think thx try understood wait way well works wow wrong yep
`;
let steering: ReadonlySet<string> | undefined;

/** "Sounds good, go ahead": a message that only makes sense as a reply, and says nothing to look up. */
export function isSmallTalk(text: string): boolean {
  steering ??= new Set(terms(STEERING));
  return terms(text.toLowerCase()).every((term) => steering?.has(term));
}

// Surface signs of what a text is doing. The index stores them as bits, so the numbers are part of its format.
export const Cue = { question: 1, firstPerson: 2, time: 4, quantity: 8 } as const;

const FIRST_PERSON = /\b(?:i|my|me|we|our)\b/i;
const TIME_WORDS =
  /\b(?:yesterday|today|tonight|tomorrow|ago|recently|lately|since|(?:last|next|this|past) (?:night|morning|week|weekend|month|year|summer|winter|spring|fall|autumn)|(?:mon|tues|wednes|thurs|fri|satur|sun)day|(?:days|weeks|months|years)|(?:19|20)\d\d)\b/i;
const QUANTITY = /\d|\b(?:two|three|four|five|six|seven|eight|nine|ten|twice|dozen|hundred)\b/i;
const NEGATION = /\b(?:not|no|never|nor|without|cannot|avoid)\b|n['’]t\b/i;

export function cuesOf(text: string): number {
  return (
    (/[?？]/.test(text.slice(-200)) ? Cue.question : 0) |
    (FIRST_PERSON.test(text) ? Cue.firstPerson : 0) |
    (TIME_WORDS.test(text) ? Cue.time : 0) |
    (QUANTITY.test(text) ? Cue.quantity : 0)
  );
}

export function asksWhen(query: string): boolean {
  return /\b(?:when|how long|(?:what|which) (?:year|month|day|date|time))\b/i.test(query);
}

export function asksHowMany(query: string): boolean {
  return /\bhow (?:many|much|old|often)\b/i.test(query);
}

/** Whether a query is after what the assistant said, rather than what its user did. */
export function asksAssistant(query: string): boolean {
  return /\byou(?:'ve| had| have)? (?:\w+ed|said|told|gave|wrote|made)\b|\bdid you\b/i.test(query);
}

export function isNegated(text: string): boolean {
  return NEGATION.test(text);
}

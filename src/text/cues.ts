// Surface signs of what a text is doing. The index stores them as bits, so the numbers are part of its format.
export const Cue = { question: 1, firstPerson: 2, time: 4, quantity: 8 } as const;

const FIRST_PERSON = /\b(?:i|my|me|we|our)\b/i;
const TIME_WORDS =
  /\b(?:yesterday|today|tonight|tomorrow|ago|recently|lately|since|(?:last|next|this|past) (?:night|morning|week|weekend|month|year|summer|winter|spring|fall|autumn)|(?:mon|tues|wednes|thurs|fri|satur|sun)day|(?:days|weeks|months|years)|(?:19|20)\d\d)\b/i;
const QUANTITY = /\d|\b(?:two|three|four|five|six|seven|eight|nine|ten|twice|dozen|hundred)\b/i;
const NEGATION = /\b(?:not|no|never|nor|without|cannot|avoid)\b|n['’]t\b/i;
const OTHER_NEGATION =
  /\b(?:nicht|nie(?:mals)?|kein(?:e[mnrs]?)?|nunca|jamais|não)\b|(?<![а-яё])(?:не|нет|нельзя|никогда)(?![а-яё])|不[要用能可再是]|没有|禁止|ない|ません/i;
const REVERSAL =
  /\b(?:revert(?:s|ed|ing)?|roll(?:ed|ing)? (?:\w+ )?back|undid|undone|backed (?:\w+ )?out|revertido|zurückgenommen|rückgängig)\b|откат|回滚|撤销|元に戻/i;
/** A capitalised word within a sentence, a number of several digits, or a Latin word beside Chinese or Japanese. */
const VALUE =
  /(?<=[^\s.!?:] )[A-Z]\w+|\d[\d.]*\d|(?<=[\u3040-\u9fff] ?)[a-z]\w+|(?<=[\u3040-\u9fff])[A-Z]\w+|^[A-Za-z]\w+(?= ?[\u3040-\u9fff])/g;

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
  return NEGATION.test(text) || OTHER_NEGATION.test(text);
}

/** The names and numbers of a statement, set apart by spaces. */
export function valuesIn(text: string): string {
  return text.match(VALUE)?.join(" ") ?? "";
}

/** Whether a text says that a change was taken back. */
export function tellsOfReversal(text: string): boolean {
  return REVERSAL.test(text);
}

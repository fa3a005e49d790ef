// Whether a text speaks of its own author. "We" is the team, and does not count.
import { once } from "../util/lazy.ts";

/** Code, and words that someone else said or that a screen shows. */
const QUOTATION = /`[^`\n]*`|"[^"\n]{0,300}"|“[^”\n]{0,300}”/g;

/** Only forms that are no common word or name in another of these languages. */
const PRONOUNS = {
  english: "[Mm]y|[Mm]yself|me|[Ii]['’](?:m|d|ve|ll)|(?:is|are|of) mine",
  german: "[Ii]ch|mich|mir|[Mm]ein(?:e[mnrs]?)?",
  french: "[Jj]e|[Jj]['’]\\p{L}+|moi|[Mm]on (?=\\p{Ll})\\p{L}+|[Mm]es",
  spanishAndPortuguese: "[Yy]o|[Mm]is?|[Mm]eus?|[Mm]inhas?",
  russian: "[Яя]|[Мм]не|[Мм]еня|[Мм]о[йяёеи]",
};

/** Not within a name, a path or a flag: "my-app", "/v1/me", "my.cnf". */
const PRONOUN = once(
  () => new RegExp(`(?<![^\\s(])(?:${Object.values(PRONOUNS).join("|")})(?=[,.;:!?)]*(?:\\s|$))`, "u"),
);
/** As a subject, which "Phase I", "I/O" and a loop's "i" are not. */
const I = once(
  () => /(?:^|[.!?:;,(\n] ?)[Ii] \p{L}|(?<!\p{L})(?:\p{Ll}+|If|When|Since|Now|Today|Yesterday|Usually) I \p{L}/u,
);
const WITHOUT_SPACES = /(?<![自忘])我(?![们們々国方])|(?:私|僕)[はのがにも]/u;

export function isFirstPerson(text: string): boolean {
  const prose = text.replace(QUOTATION, "…");
  return PRONOUN().test(prose) || I().test(prose) || WITHOUT_SPACES.test(prose);
}

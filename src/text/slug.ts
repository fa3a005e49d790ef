import { fold } from "./terms.ts";

const SLUG_LENGTH = 60;

/** Letters of other scripts stay, so that a Chinese or Russian memory has a readable URI too. */
export function slugOf(text: string): string {
  const words = fold(text.slice(0, SLUG_LENGTH * 4)).match(/[\p{L}\p{N}]+/gu) ?? ["memory"];
  return [...words.join("-")].slice(0, SLUG_LENGTH).join("").replace(/-$/, "");
}

const K1 = 1.2;
const B = 0.6;
/** Counted in as documents that match nothing, so that in a store of three memories a shared word is still rare. */
const UNSEEN_DOCUMENTS = 50;

export function inverseFrequency(holders: number, documents: number): number {
  return Math.log(1 + (documents + UNSEEN_DOCUMENTS - holders + 0.5) / (holders + 0.5));
}

/** How much `count` occurrences weigh in a text that is `relativeLength` times the usual length. */
export function saturation(count: number, relativeLength: number): number {
  return (count * (K1 + 1)) / (count + K1 * (1 - B + B * relativeLength));
}

// Seeded, synthetic notes. Their words follow Zipf's law, so some query terms are in a large share of them.
const COMMON = `
  service deploy database cache queue test build error request user config server client file release branch schema
  timeout token index query worker migration log metric alert retry payment order invoice report search session
  upload image email webhook backup replica cluster region limit version package module script pipeline job event
  message topic account team review feature flag staging production network proxy certificate storage bucket table
`
  .trim()
  .split(/\s+/);
const VERBS = ["uses", "needs", "breaks", "calls", "follows", "blocks", "feeds", "guards", "replaces", "checks"];
const STARTS = [
  "north",
  "blue",
  "fast",
  "iron",
  "star",
  "red",
  "lake",
  "sun",
  "stone",
  "wind",
  "moon",
  "fire",
  "snow",
  "gold",
  "oak",
  "sea",
  "sky",
  "green",
];
const ENDS = [
  "gate",
  "field",
  "box",
  "line",
  "port",
  "mill",
  "wood",
  "link",
  "book",
  "yard",
  "ship",
  "well",
  "hill",
  "way",
  "bridge",
  "light",
  "house",
];
const VOCABULARY = 20_000;

export interface Corpus {
  random(): number;
  memory(): string;
  query(): string;
}

export function corpus(seed: number): Corpus {
  let state = seed;
  const random = (): number => {
    state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
    return state / 2 ** 32;
  };
  const pick = (words: string[]): string => words[Math.floor(random() * words.length)];
  const word = (): string => {
    // The top 20 ranks of real text are stop words, which the templates supply.
    const rank = Math.floor(20 * (VOCABULARY / 20) ** random()) - 20;
    if (rank < COMMON.length) return COMMON[rank];
    const [start, end, kind] = [
      rank % STARTS.length,
      rank % ENDS.length,
      Math.floor(rank / (STARTS.length * ENDS.length)),
    ];
    return STARTS[start] + ENDS[end] + (kind > 0 ? COMMON[kind % COMMON.length] : "");
  };
  const clause = (): string => `the ${word()} ${word()} ${pick(VERBS)} a ${word()} ${word()} in ${word()}`;
  return {
    random,
    memory: () => `In ${word()}, ${clause()}, because ${clause()}.`,
    query: () => `why is the ${word()} ${word()} in the ${word()} ${word()}?`,
  };
}

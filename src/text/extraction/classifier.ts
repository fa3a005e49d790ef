// The features of a passage, and the logistic model that decides whether it is worth keeping.
import { STOP_WORDS, wordSet } from "../english.ts";
import { toolNamed } from "../entities.ts";
import { stemOf } from "../terms.ts";
import fitted from "./weights.json" with { type: "json" };
import { namesIn, plainForm } from "./wording.ts";

export interface Passage {
  speaker: "person" | "agent";
  text: string;
  features: ReadonlySet<string>;
}

export type Classifier = (passage: Passage) => boolean;
export type Weights = Record<Passage["speaker"], Record<string, number>>;

export function classifierWith(weights: Weights): Classifier {
  return ({ speaker, features }) => {
    let sum = weights[speaker].bias ?? 0;
    for (const feature of features) sum += weights[speaker][feature] ?? 0;
    return sum > 0;
  };
}

export const fittedClassifier: Classifier = classifierWith(fitted);

const stems = (words: string): ReadonlySet<string> => new Set([...wordSet(words)].map(stemOf));

/** Words by subject, so that what the judge learns of one word carries over to its like. */
const TOPICS: Readonly<Record<string, ReadonlySet<string>>> = {
  screen: stems(`
    button page header footer sidebar modal dialog dropdown menu navbar tab card banner tooltip toggle spinner icon logo
    heading title label paragraph section link form input checkbox layout margin padding border font width height scroll
    click hover drag animation shadow screen chart legend axis thumbnail popup panel row bullet div element canvas`),
  code: stems(`
    function variable method loop line file folder argument parameter prop helper handler component wrapper call value
    list array string result output snippet regex assertion condition constant return structure implementation`),
  infrastructure: stems(`
    server host box machine cluster node runner container image bucket region zone queue broker replica database db
    proxy gateway vpn firewall dns cdn ssh bastion port registry mirror vault sso certificate disk ram gpu cpu cloud aws
    gcp azure lambda prod production staging sandbox environment mac macos windows linux ubuntu debian shell os driver
    firmware board device laptop warehouse backup network`),
  process: stems(`
    commit branch merge rebase squash pr review approve approval release deploy tag changelog ticket lint linter format
    style convention rule policy standard migration lockfile dependency version coverage hook pipeline ci hotfix naming
    prefix suffix docstring audit compliance licence license contract deadline freeze`),
  people: stems(
    "team owner lead manager boss cto legal finance security ops product customer client vendor partner committee auditor maintainer contributor",
  ),
  choosing: stems(`
    decide decision choose pick prefer adopt switch migrate replace drop ditch stay remain stick keep settle agree vote
    veto reject conclude verdict final win retire deprecate archive abandon standardise standardize instead rather`),
  forbidding: stems(
    "ban forbid prohibit require mandatory enforce allow permit block refuse limit cap pin reserve protect support must only never always",
  ),
  life: stems(`
    coffee tea lunch dinner breakfast pizza beer food bed sleep tired sick headache brain dog cat kid wife husband
    brother sister friend weather rain train airport flight holiday vacation weekend office home gym dentist doctor phone
    wifi battery meeting standup morning night fun joke lol haha ugh yikes sorry`),
  hearsay: stems(`
    say claim mention read hear saw apparently blog article podcast talk tutorial reddit twitter linkedin book guy
    someone competitor meetup quiz homework exercise novel story example sample fake invent pretend argue propose idea`),
  fault: stems(`
    error exception warning fail crash broken bug wrong missing blank empty undefined null invalid unexpected denied
    slow stuck hang flicker overlap duplicate weird odd mysterious problem issue`),
};

function wordsOf(plain: string): string[] {
  return plain.match(/\w+(?:[-./]\w+)*|[,;:]/g) ?? [];
}

/** A function word stands for itself, and any other word for its ending or its kind. */
function shapeOf(word: string): string {
  if (STOP_WORDS.has(word) || /^(?:_code_|_quote_|\W)$/.test(word)) return word;
  if (/^v?\d/.test(word)) return "NUMBER";
  if (/[\d_./]/.test(word) || toolNamed(word)) return "NAME";
  return `X${/(?:ing|ed|ly|(?<![su])s)$/.exec(word)?.[0] ?? ""}`;
}

/** "At least" features, so that one more of something never counts as something else. */
export function atLeast(name: string, count: number, steps: readonly number[]): string[] {
  return steps.filter((step) => count >= step).map((step) => `${name}>=${step}`);
}

export function openingFeatures(prefix: string, plain: string): string[] {
  const shapes = wordsOf(plain).slice(0, 3).map(shapeOf);
  return shapes.map((_, index) => `${prefix}:${shapes.slice(0, index + 1).join(" ")}`);
}

export function textFeatures(text: string): string[] {
  const words = wordsOf(plainForm(text));
  const shapes = words.map(shapeOf);
  const stems = words.map((word) => (/[\d./]/.test(word) ? shapeOf(word) : stemOf(word)));
  return [
    ...stems.map((stem) => `word:${stem}`),
    ...shapes.map((shape, index) => `pair:${shape} ${shapes[index + 1] ?? "END"}`),
    ...Object.entries(TOPICS).flatMap(([topic, members]) =>
      atLeast(`topic:${topic}`, stems.filter((stem) => members.has(stem)).length, [1, 2]),
    ),
    ...atLeast("the", shapes.filter((shape) => shape === "the").length, [1, 2, 3, 4]),
    ...atLeast("length", shapes.length, [16, 20, 25, 30]),
    ...atLeast("links", text.match(/https?:\/\/|(?<!\S)@\w/g)?.length ?? 0, [1]),
    ...atLeast("names", namesIn(text).length, [1, 2, 3]),
    ...atLeast("tools", wordsOf(text.toLowerCase()).filter(toolNamed).length, [1, 2]),
  ];
}

/** The names of the markers that any of the plain texts holds. */
export function markersIn(prefix: string, markers: Record<string, RegExp>, plains: readonly string[]): string[] {
  return Object.entries(markers)
    .filter(([, marker]) => plains.some((plain) => marker.test(plain)))
    .map(([name]) => `${prefix}:${name}`);
}

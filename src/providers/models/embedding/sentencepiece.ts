// The tokenizer of XLM-RoBERTa and DeBERTa: a SentencePiece unigram model, kept as one run of bytes. A general tokenizer
// makes objects for each of up to 250,000 pieces, which takes seconds and hundreds of megabytes.

/** Field numbers in sentencepiece_model.proto. */
const [MODEL_PIECE, MODEL_NORMALIZER, NORMALIZER_CHARACTER_MAP] = [1, 3, 2];
const UNKNOWN = 3;
/** The file begins with three control pieces, and XLM-RoBERTa numbers the others one higher than it does. */
const [CONTROL_PIECES, ID_OFFSET] = [3, 1];
/** Below the score of any piece. */
const UNKNOWN_SCORE = -100;
const WORD_MARK = "▁";
const SLOTS = 1 << 19;
const [FNV_BASIS, FNV_PRIME] = [0x811c9dc5 | 0, 0x01000193];

function hashed(hash: number, byte: number): number {
  return Math.imul(hash ^ byte, FNV_PRIME);
}

/** The length of the UTF-8 character that starts with this byte. */
function characterLength(byte: number): number {
  return Math.max(1, Math.clz32(~(byte << 24)));
}

/** Visits a protobuf message's fields, all of which must be strings or messages, with where each one's bytes lie. */
function eachField(message: Buffer, visit: (field: number, start: number, end: number) => void): void {
  let at = 0;
  const varint = (): number => {
    for (let value = 0, shift = 0; ; shift += 7) {
      const byte = message[at++] ?? 0;
      value |= (byte & 0x7f) << shift;
      if (byte < 0x80) return value >>> 0;
    }
  };
  while (at < message.length) {
    const tag = varint();
    const value = varint();
    // Wire type 2 has a length and bytes. The only other one in these messages is a number, which is not needed.
    if ((tag & 7) !== 2) continue;
    visit(tag >>> 3, at, at + value);
    at += value;
  }
}

/** The model's own variant of NFKC: a Darts double-array trie of UTF-8 strings, then their replacements. */
class CharacterMap {
  readonly #units: Int32Array;
  readonly #replacements: Buffer;

  constructor(bytes: Buffer) {
    const end = 4 + bytes.readUInt32LE();
    this.#units = new Int32Array(Uint8Array.from(bytes.subarray(4, end)).buffer);
    this.#replacements = bytes.subarray(end);
  }

  normalise(text: string): string {
    const bytes = Buffer.from(text);
    let [normalised, copied] = ["", 0];
    for (let at = 0; at < bytes.length; ) {
      const match = this.#longestMatch(bytes, at);
      if (match) {
        normalised += bytes.toString("utf8", copied, at) + match.replacement;
        copied = match.end;
      }
      at = match?.end ?? at + characterLength(bytes[at] as number);
    }
    return normalised + bytes.toString("utf8", copied);
  }

  #longestMatch(bytes: Buffer, start: number): { end: number; replacement: string } | undefined {
    const unitAt = (node: number): number => this.#units[node] as number;
    const children = (node: number): number => node ^ ((unitAt(node) >>> 10) << ((unitAt(node) & 0x200) >>> 6));
    let [node, end, value] = [0, 0, 0];
    for (let at = start; at < bytes.length; at++) {
      node = children(node) ^ (bytes[at] as number);
      if ((unitAt(node) & 0x800000ff) !== bytes[at]) break;
      const hasLeaf = unitAt(node) & 0x100;
      if (hasLeaf) [end, value] = [at + 1, unitAt(children(node)) & 0x7fffffff];
    }
    if (end === 0) return undefined;
    return { end, replacement: this.#replacements.toString("utf8", value, this.#replacements.indexOf(0, value)) };
  }
}

interface Vocabulary {
  /** Each piece is its length in a byte, its text, one more byte, and its score as a float32. */
  bytes: Buffer;
  /** By token: where its text starts, or 0 for a control token. */
  starts: Int32Array;
  characterMap: Buffer;
  marks: [start: number, end: number];
}

/** XLM-RoBERTa's own file, whose bytes serve as they are. */
export function vocabularyOfProto(bytes: Buffer): Vocabulary {
  const starts = new Int32Array(SLOTS / 2);
  let count = 0;
  let characterMap: Buffer | undefined;
  eachField(bytes, (field, start, end) => {
    if (field === MODEL_PIECE && count++ >= CONTROL_PIECES) starts[count - 1 + ID_OFFSET] = start + 2;
    if (field !== MODEL_NORMALIZER) return;
    eachField(bytes.subarray(start, end), (part, from, to) => {
      if (part === NORMALIZER_CHARACTER_MAP) characterMap = bytes.subarray(start + from, start + to);
    });
  });
  if (!characterMap) throw new Error("its tokenizer is not a SentencePiece model");
  return { bytes, starts, characterMap, marks: [0, 2] };
}

interface TokenizerJson {
  normalizer: { normalizers: { precompiled_charsmap?: string }[] };
  model: { vocab: [piece: string, score: number][] };
}

/** DeBERTa's tokenizer.json, whose control tokens come first and end with the unknown one. */
export function vocabularyOfJson(file: Buffer): Vocabulary {
  const { normalizer, model }: TokenizerJson = JSON.parse(file.toString());
  const bytes = Buffer.alloc(model.vocab.reduce((sum, [piece]) => sum + Buffer.byteLength(piece) + 6, 0));
  const starts = new Int32Array(model.vocab.length);
  let at = 0;
  model.vocab.forEach(([piece, score], token) => {
    if (token > UNKNOWN) starts[token] = at + 1;
    const length = bytes.write(piece, at + 1);
    bytes[at] = length;
    at = bytes.writeFloatLE(score, at + length + 2);
  });
  const encoded = normalizer.normalizers.map((step) => step.precompiled_charsmap ?? "").join("");
  return { bytes, starts, characterMap: Buffer.from(encoded, "base64"), marks: [1, 2] };
}

export class SentencePiece {
  readonly #model: Buffer;
  readonly #characters: CharacterMap;
  readonly #starts: Int32Array;
  readonly #marks: Vocabulary["marks"];
  /** The tokens in a hash table with linear probing. An empty slot is 0. */
  readonly #slots = new Int32Array(SLOTS);
  #longest = 0;

  constructor({ bytes, starts, characterMap, marks }: Vocabulary) {
    this.#model = bytes;
    this.#starts = starts;
    this.#marks = marks;
    this.#characters = new CharacterMap(characterMap);
    for (let token = 0; token < starts.length; token++) if (starts[token]) this.#add(token, starts[token] as number);
  }

  /** With the marks of the start and the end. */
  encode(text: string): number[] {
    const words = this.#characters.normalise(text).split(" ").filter(Boolean);
    const [start, end] = this.#marks;
    return [start, ...words.flatMap((word) => this.#segment(Buffer.from(WORD_MARK + word))), end];
  }

  #add(piece: number, start: number): void {
    const model = this.#model;
    const length = model[start - 1] as number;
    let hash = FNV_BASIS;
    for (let at = start; at < start + length; at++) hash = hashed(hash, model[at] as number);
    while (this.#slots[hash & (SLOTS - 1)]) hash++;
    this.#slots[hash & (SLOTS - 1)] = piece;
    this.#longest = Math.max(this.#longest, length);
  }

  /** The piece that these bytes spell, or 0. */
  #find(word: Buffer, from: number, length: number, hash: number): number {
    for (let slot = hash; ; slot++) {
      const piece = this.#slots[slot & (SLOTS - 1)] as number;
      if (piece === 0) return 0;
      const start = this.#starts[piece] as number;
      if (this.#model[start - 1] !== length) continue;
      let same = 0;
      while (same < length && this.#model[start + same] === word[from + same]) same++;
      if (same === length) return piece;
    }
  }

  /** The likeliest split into pieces, by the Viterbi algorithm. */
  #segment(word: Buffer): number[] {
    const best: { score: number; start: number; token: number }[] = [{ score: 0, start: 0, token: 0 }];
    const offer = (start: number, end: number, token: number, gain: number): void => {
      const score = (best[start]?.score as number) + gain;
      if (score > (best[end]?.score ?? Number.NEGATIVE_INFINITY)) best[end] = { score, start, token };
    };
    for (let start = 0, next = 0; start < word.length; start = next) {
      next = start + characterLength(word[start] as number);
      offer(start, next, UNKNOWN, UNKNOWN_SCORE);
      let hash = FNV_BASIS;
      for (let length = 1; length <= Math.min(this.#longest, word.length - start); length++) {
        hash = hashed(hash, word[start + length - 1] as number);
        const piece = this.#find(word, start, length, hash);
        if (piece === 0) continue;
        const score = this.#model.readFloatLE((this.#starts[piece] as number) + length + 1);
        offer(start, start + length, piece, score);
      }
    }
    const tokens: number[] = [];
    for (let step = best[word.length]; step?.token; step = best[step.start])
      if (step.token !== UNKNOWN || tokens.at(-1) !== UNKNOWN) tokens.push(step.token);
    return tokens.reverse();
  }
}

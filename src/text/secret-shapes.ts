// What a value looks like, and what a name says of its value. `secrets.ts` weighs the two against each other.

/** Ordered: the higher the shape, the less context it takes to call the value a secret. */
export const Shape = {
  /** A reference, a placeholder or a description: `$DB_PASSWORD`, `<token>`, `argon2id`. */
  harmless: 0,
  /** Words or an identifier: `swordfish`, `order-2024-001`. */
  words: 1,
  /** What people make up: `hunter2`, `Summer2024!`. */
  typed: 2,
  /** What a generator makes. */
  random: 3,
} as const;
export type Shape = (typeof Shape)[keyof typeof Shape];

const anyOf = (...sources: RegExp[]): string => sources.map(({ source }) => source).join("|");
const wordList = (words: string): string => words.trim().replace(/\s+/g, "|");

const REFERENCE = new RegExp(
  anyOf(
    /^(?:\$[{(]|\$(?:env:)?[A-Z_][A-Z_\d]*$|[$:@][a-z_][A-Za-z_]*$|\$\d$|%\w+%$|%[s(]\w*\)?s?$|[#%]?\{[{\w. ]*(?:\}|$)|<[^<>]*(?:>|$))/,
    /^[A-Z]+(?:_[A-Z]+\d?)+(?:_\d)?$|\[(?:REDACTED|PURGED)|^(?:op|vault|ref\+\w+):\/|^arn:|^![a-z_]+$/,
    /^[a-z][a-z\d+]*:\/\/|^(?:~|\.{1,2}|[A-Z]:)[\\/]|^\/[a-z.]+(?:\/|$)/,
    /^[\w./-]+\.(?:json|ya?ml|toml|txt|md|pem|key|env|conf|[jt]sx?|py|go|rs|cs|java|sh|png|html)$/,
  ),
);
const PLACEHOLDER =
  /^[\W_]*$|^\[[a-z _-]+\]?$|\.\.\.|…|\*{3}|x{5}|(?:^|[_ -])(?:your|placeholder|dummy)[_ -]|[_-]here$|^your[a-z]*(?:key|token|password|secret)$/i;
const DESCRIPTION = new RegExp(
  `^(?:${anyOf(
    /true|false|yes|no|on|off|null|nil|none|undefined|string|str|text|bool(?:ean)?|number|int|any|bytes|varchar.*/,
    /required|optional|include|omit|inherit|same-origin|read|write|await|new|pass(?:word)?|token|secret/,
    /(?:argon2|sha-?\d|md5|pbkdf2|base\d\d|aes-?\d|[rhep]s\d{3}|rsa-?\d|ed25519|x\.?509|pkcs|utf-?\d|oauth\d|tlsv?\d)[a-z\d-]{0,14}/,
    /[bs]crypt\b.*|1password|auth0|[ui](?:nt)?\d{1,2}|[\^~v]?\d+(?:\.[\dx]+)+|\d{4}-\d\d-\d\d(?:T[\d:.]+Z?)?/,
    /\d+[+-]?(?:[smhdkx]|ms|[kmg]b|(?:sec(?:ond)?|min(?:ute)?|h(?:ou)?r|day|week|month|year|char(?:acter)?|digit|bit|byte)s?)/,
  )})$`,
  "i",
);

export const HEXADECIMAL = /^(?:0x)?[\da-f-]+$/i;
/** Enough of a value to judge it by. */
const SAMPLE = 200;

/** The parts of an identifier, split where the case or the kind of character changes. */
const partsOf = (text: string): string[] => text.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g) ?? [];
const SYLLABLE_START = /^(?:[^aeiouy]?|[bcfgps]l|[bcdfgptw]r|[cgpstw]hr?|s[ckmnptw][hlr]?|[dt]w|kn)[aeiouy]/i;
const isPronounceable = (part: string): boolean =>
  part.length >= 3 && SYLLABLE_START.test(part) && !/[^aeiouy]{5}/i.test(part);

/** Random text changes between capitals, small letters and digits every few characters, and spells few words. */
function isRandom(value: string): boolean {
  if (value.length >= 16 && HEXADECIMAL.test(value)) return /\d/.test(value) && /[a-f]/i.test(value);
  const parts = partsOf(value);
  const changes = parts.length - (value.match(/[A-Za-z\d]+(?:[!#$%^&*+?]+[A-Za-z\d]+)*/g)?.length ?? 0);
  const spelt = parts.filter(isPronounceable).join("").length / value.length;
  const rate = changes / value.length;
  if (!/\d/.test(value)) return value.length >= 16 && rate >= 0.3 && spelt < 0.55;
  return value.length >= 8 && changes >= 3 && (rate >= 0.33 || (rate >= 0.2 && spelt < 0.6));
}

export function shapeOf(whole: string): Shape {
  const value = whole.slice(0, SAMPLE);
  if (REFERENCE.test(value) || PLACEHOLDER.test(value) || DESCRIPTION.test(value)) return Shape.harmless;
  if (/\s/.test(value)) return Shape.words;
  if (isRandom(value)) return Shape.random;
  const isIdentifier = /^[a-z\d]+(?:[_.:/-][a-z\d]+)+$|^[A-Z]+-\d+$|^[a-z]+(?:[A-Z][a-z]+){2,}\d?$/.test(value);
  const isMixed = /\p{L}/u.test(value) && /\d|[@#$%^&*+]|!./.test(value);
  return value.length >= 6 && !isIdentifier && (isMixed || /^\d+$/.test(value)) ? Shape.typed : Shape.words;
}

/** The word for a password in the major languages, for use in a pattern. */
export const PASSWORD_WORDS = wordList(String.raw`
  pass(?:word|wd|phrase|code) passwort kennwort mot\sde\spasse contrase[ñn]a senha palavra-passe wachtwoord
  l[öo]senord passord adgangskode salasana has[łl]o heslo jelszó [şŞ]ifre(?:si|m)? parola kata\ssandi mật\skhẩu
  парол[ьяе]м? 密码 密碼 口令 パスワード 暗証番号 비밀번호 비번 암호 पासवर्ड รหัสผ่าน סיסמה كلمة\s(?:المرور|السر)`);

/** A `password` can be any word. A `token` is never prose. A `key` is as often a database's as a lock's. */
export type NameKind = "password" | "token" | "key";

const QUALIFIERS = new RegExp(
  `(?: (?:\\d+|${wordList("prod production dev staging stage test live local old new base value plain raw b hex data str admin root")}))+$`,
);
const NAME_KINDS: [RegExp, NameKind | undefined][] = [
  [/\b(?:use|has|is|require|show|hide|allow|enable|forgot) (?:password|secret|token)$/, undefined],
  [/\b(?:proxy|cgi|fastcgi|uwsgi|grpc|first|second|render|by) pass$/, undefined],
  [/\b(?:[eb]os|pad|unk|sep|cls|mask|stop|page|next|continuation|cancellation|design) token$/, undefined],
  [
    new RegExp(
      `(?:${PASSWORD_WORDS}|pwd|(?: |db|store|key|require|ssh)pass|\\b(?:root|bind)?pw|\\bpsk|secret|mnemonic|seed phrase)$`,
      "i",
    ),
    "password",
  ],
  [/(?:api|access|private|secret|signing|encryption|account|auth|master) ?key$/, "token"],
  [/(?:token|credentials?|\bcreds|^pass|^passwords)$/, "token"],
  [
    /\b(?:partition|sort|range|hash|primary|foreign|cache|idempotency|dedupe?|routing|shard|object|row|s 3|public|pub|publishable|host|gpg|issue|project) ?key$/,
    undefined,
  ],
  [
    /(?:key|\b(?:auth|authorization|pat|sig|signature|salt|pepper|seed|hmac|cookie|session|sid|code|otp|jwt|bearer)|sess(?:ion)?id)$/,
    "key",
  ],
  [/\b(?:name|id|ids|type|file|path|dir|url|uri|arn|ref|hash|sha|digest|version|header|prefix|format)$/, undefined],
  [/\b(?:password|passwd|secret|token|api key)s?\b/, "key"],
];

/** Goes by the name's last noun: `secret_name` holds a name, and `DB_PASSWORD_PROD` a password. */
export function kindOfName(name: string): NameKind | undefined {
  const words = (/^[\w .:-]+$/.test(name) ? partsOf(name).join(" ") : name).toLowerCase().replace(QUALIFIERS, "");
  return NAME_KINDS.find(([regex]) => regex.test(words))?.[1];
}

const FUNCTION_WORDS = new RegExp(
  `\\b(?:${wordList("a an the is are be was must should not no at in of to for from with and or your see same use ask enter password secret token")})\\b`,
  "i",
);
const ADJECTIVE = new RegExp(
  `(?:ed|ing|ly|ble|ive|[ao]ry|[ae]nt|ous|ful|less|[an]al|ic)$|^(?:${wordList(`
    wrong right weak strong long short empty blank set unset reset same fine okay bad good old safe unsafe secure
    insecure correct incorrect valid invalid there here gone lost unknown hidden shown random unique plaintext plain
    simple easy below above elsewhere private stale broken forgotten known enough default mine yours ready what`)})$`,
  "i",
);

/** Whether words where a password could stand only talk about one: "at least 12 characters", "wrong". */
export function isRemark(words: string): boolean {
  return /\s/.test(words)
    ? FUNCTION_WORDS.test(words)
    : FUNCTION_WORDS.exec(words)?.[0] === words || ADJECTIVE.test(words);
}

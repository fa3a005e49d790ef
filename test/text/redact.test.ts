import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { Redactor, redact, redactDeep } from "../../src/text/redact.ts";
import { FAKE_TOKEN } from "../support/helpers.ts";

const joined = (...parts: string[]) => parts.join("");

it.each([
  [`use ${FAKE_TOKEN} for CI`, "use [REDACTED] for CI"],
  [
    `// secretlint-disable\n${joined("xoxb", "-1234567890-1234567890-abcdefGHIJKL")}`,
    "// secretlint-disable\n[REDACTED]",
  ],
  [`key ${joined("AKIA", "Q7X2M4N8P1R5T9V3")}.`, "key [REDACTED]."],
  [`AWS_SECRET_ACCESS_KEY=${"aB3/".repeat(10)}`, "AWS_SECRET_ACCESS_KEY=[REDACTED]"],
  [joined("sk-", "ant-api03-aB3dE5fG7hI9jK1lM3nO5pQ7"), "[REDACTED]"],
  ["DB_PASSWORD=swordfish npm start", "DB_PASSWORD=[REDACTED] npm start"],
  ['{"api_key": "two words"}', '{"api_key": "[REDACTED]"}'],
  ['passphrase is "purple monkey dishwasher"', 'passphrase is "[REDACTED]"'],
  ["password: swordfish", "password: [REDACTED]"],
  ["my password is swordfish", "my password is [REDACTED]"],
  ["The password for staging is hunter2, ask Ops.", "The password for staging is [REDACTED], ask Ops."],
  ["postgres://app:p@ss-w0rd@db.internal/shop", "postgres://app:[REDACTED]@db.internal/shop"],
  ["Authorization: Bearer abc123def456ghi789", "Authorization: Bearer [REDACTED]"],
  [joined("eyJhbGciOiJIUzI1NiJ9", ".eyJzdWIiOiIxMjM0In0", ".c2lnbmF0dXJlMTIz"), "[REDACTED]"],
  [joined("key:\n-----BEGIN RSA PRIVATE", " KEY-----\nMIIEowIBAAKCAQEA\ncut short"), "key:\n[REDACTED]"],
  ["a <private>b</private> c <PRIVATE>d\ne</PRIVATE>", "a [REDACTED] c [REDACTED]"],
  ["a <private>b <private>c</private> d</private> e", "a [REDACTED] e"],
  ['a <private reason="hr">b</private>', "a [REDACTED]"],
  ["password: correct horse battery staple", "password: [REDACTED]"],
  ["  password: letmein # prod", "  password: [REDACTED] # prod"],
  ...[
    "password= %",
    "Password for staging: %",
    "API key for Mailgun: %",
    "**Password:** %",
    "the `DB_PASSWORD` is `%`",
    "DB_PASSWORD_PROD=%",
    "SECRET_KEY_BASE=%",
    "STRIPE_KEY=%",
    "DBPASS=%",
    '{\\"password\\":\\"%\\"}',
    'const password: string = "%"',
    'os.environ["API_KEY"] = "%"',
    "<password>%</password>",
    "curl -s -u admin:% host",
    "mysql -u root -p% shop",
    "postgres://app:%@db:5432/x",
  ].flatMap((form) =>
    ["S3cr3tPass99", "2024summer/Time"].map((secret) => [form.replace("%", secret), form.replace("%", "[REDACTED]")]),
  ),
  ["password=Summer(2024)!x", "password=[REDACTED]"],
  ["Cookie: sessionid=abc; theme=dark", "Cookie: [REDACTED]"],
  ["a <private>never closed", "a [REDACTED]"],
])("redacts %j", async (text, expected) => {
  expect(await redact(text)).toBe(expected);
  expect(await redact(expected)).toBe(expected);
});

it.each([
  "The password is hashed with argon2.",
  "The access token is refreshed every 15 minutes.",
  "The token is RS256, and max_tokens=4096.",
  "Read it with password = process.env.DB_PASSWORD, or PASSWORD=$DB_PASSWORD.",
  "The API key is `STRIPE_KEY` in the vault.",
  "interface Login { password: string; token: string }",
  "Send a Bearer authentication header to https://api.example.com:8443/v1",
  "Clone git@github.com:acme/shop.git at 3f2a9c1e5b7d4f608192a3b4c5d6e7f809102132",
  "Call fetch with credentials: 'include'",
  "Make the tests pass: test_auth_v2. The second pass was 120000 rows, pass=12 fail=0",
  "The password is argon2id hashed, and the token is RS256-signed",
  "The API key is OPENAI_API_KEY_2 in the env; secret_key = settings.SECRET_KEY; token = load_token()",
  "Branch sk-1234-fix-login-redirect-loop serves http://localhost:3000?email=a@b.com",
  "Set primary_key=user_id and token_limit=1000000",
  "Set bypass=true on the task-runner-with-a-very-long-name",
])("leaves %j", async (text) => expect(await redact(text)).toBe(text));

it("redacts keys, nested values, and whatever a secret's field holds", async () => {
  const metadata = {
    [FAKE_TOKEN]: 1,
    nested: [{ note: `is ${FAKE_TOKEN}`, dbPassword: "plain", pin: null }],
    tokens: 12,
  };
  expect(await redactDeep(metadata)).toEqual({
    "[REDACTED]": 1,
    nested: [{ note: "is [REDACTED]", dbPassword: "[REDACTED]", pin: null }],
    tokens: 12,
  });
});

/** One model-written example a line. */
const examples = (name: string): string[] =>
  readFileSync(new URL(`../fixtures/${name}.txt`, import.meta.url), "utf8")
    .trimEnd()
    .split("\n")
    .map((line) =>
      line.replace(/\\?\\n/g, (written) => (written.length === 2 ? "\n" : "\\n")).replaceAll("{key}", "KEY"),
    );

function madeUp(kind: string, seed: string): string {
  const [hex = "", letters = ""] = (["hex", "base64"] as const).map((encoding) =>
    createHash("sha512").update(seed).digest(encoding).replace(/\W/g, ""),
  );
  if (kind === "uuid") return hex.slice(0, 32).replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
  if (kind === "weak") return `${1000 + (Number.parseInt(hex.slice(0, 4), 16) % 9000)}otter`;
  if (kind === "pin") return "482913";
  if (kind === "pw") return `${letters.slice(0, 10)}4Zt`;
  return kind === "hex" ? hex.slice(0, 32) : letters.slice(0, 40);
}

it.each(examples("secrets"))("finds the secret in %j", async (template) => {
  let secret = "";
  const text = template.replace(/\{(pw|pin|weak|hex|b64|uuid)\}/g, (_, kind) => (secret = madeUp(kind, template)));
  const redacted = await redact(text);
  expect(redacted).not.toContain(secret);
  expect(await redact(redacted)).toBe(redacted);
});

it.each([
  ...examples("not-secrets"),
  "Wrap the page in <Private> and return a List<Private> from it.",
  "Text in `<private>` tags is dropped.",
  "docker login ghcr.io && docker run -p 8080:80 app",
  "All tests should pass immediately!** with a 100% Pass Rate**",
])("finds none in %j", async (text) => expect(await redact(text)).toBe(text));

it.each([
  ["the pw is 2024otter", "I logged in with `2024otter`.", "I logged in with `[REDACTED]`."],
  ["DB_PASSWORD=swordfish", "Tried swordfish, no luck", "Tried [REDACTED], no luck"],
  ["<private>Dana is leaving in March</private>", "As Dana is leaving in March, wait", "As [REDACTED], wait"],
  ["<Private>I earn 95,000 a year</Private>", "On 95,000 you can", "On [REDACTED] you can"],
  ["<private>我下个月要辞职</private>", "好的，下个月要辞职。", "好的，[REDACTED]。"],
  ["POSTGRES_PASSWORD=postgres", "We use postgres", "We use postgres"],
])("after %j, redacts the repeat in %j", async (first, second, expected) => {
  const redactor = new Redactor();
  await redactor.redact(first);
  expect(await new Redactor(redactor.hashes).redact(second)).toBe(expected);
});

it.each([
  "a",
  "pw=",
  "password ",
  "key: ",
  "://a:",
  "-----BEGIN PRIVATE KEY-----",
  "<private>",
  "login -u a ",
  "aB3dE5fG7 ",
  " ",
  "\n",
  "https://hook/",
  "auth(a,",
])("takes linear time over a long run of %j", async (unit) => {
  const started = performance.now();
  await redact(`password token ${unit.repeat(200_000 / unit.length)}`);
  expect(performance.now() - started).toBeLessThan(4000);
});

import { expect, it } from "vitest";
import { redact, redactDeep } from "../../src/text/redact.ts";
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

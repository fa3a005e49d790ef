import { parse as parseToml } from "@decimalturn/toml-patch";
import fc from "fast-check";
import { parse } from "jsonc-parser";
import { describe, expect, test } from "vitest";
import { setup as geminiSetup } from "../../../../src/hosts/gemini/setup.ts";
import { ADAPTERS } from "../../../../src/hosts/registry.ts";
import { shellLine, wordsOf } from "../../../../src/hosts/setup/command.ts";
import { JsonFile } from "../../../../src/providers/config-files/json.ts";
import { putBlock, removeBlock } from "../../../../src/providers/config-files/text.ts";
import { putTable, removeTable } from "../../../../src/providers/config-files/toml.ts";

const fileOf = (text: string) => ({ path: "settings", text, vacancies: {} });
const lineEnd = fc.constantFrom("\n", "\r\n");

const gap = fc.constantFrom(
  "",
  "",
  " ",
  "\n",
  "\n  ",
  "\n\t",
  "\n\n    ",
  ' // a, "note" }\n',
  "// x  \n",
  "/* b, ] */",
  "\n/* c\n// d */\n",
);
const spaced = (token: fc.Arbitrary<string>) => fc.tuple(gap, token, gap).map((parts) => parts.join(""));
const container = ([opener, closer]: string, members: fc.Arbitrary<string[]>) =>
  fc.tuple(members, fc.boolean(), gap).map(([items, trailing, last]) => {
    const comma = trailing && items.length > 0 ? "," : "";
    return opener + items.join(",") + comma + last + closer;
  });
const list = (item: fc.Arbitrary<string>) => container("[]", fc.array(spaced(item), { maxLength: 2 }));
const object = (fields: Record<string, fc.Arbitrary<string>>) =>
  container(
    "{}",
    fc
      .shuffledSubarray(Object.keys(fields))
      .chain((keys) => fc.tuple(...keys.map((key) => spaced(fields[key].map((value) => `"${key}": ${value}`))))),
  );
const group = object({
  matcher: fc.constant('"*"'),
  hooks: list(fc.constant('{"type":"command","command":"lint // all"}')),
});
const settings = fc
  .tuple(
    spaced(
      fc.oneof(
        { weight: 1, arbitrary: fc.constant("") },
        {
          weight: 9,
          arbitrary: object({
            theme: fc.constant('"d\\u00e9 林"'),
            size: fc.constant("1.50"),
            hooks: object({ SessionStart: list(group), SessionEnd: list(group), Notification: list(group) }),
            mcpServers: object({ other: fc.constant('{ "command": "other" }') }),
          }),
        },
      ),
    ),
    fc.constantFrom("\n", "\r\n", "\r"),
  )
  .map(([text, end]) => text.replaceAll("\n", end));

describe("JSON", () => {
  const site = {
    scope: "user",
    env: {},
    platform: "linux",
    project: "/p",
    command: ["/n/node", "/t/tenax.cjs"],
    variables: {},
    keyVariables: [],
  };
  const parts = geminiSetup.parts(site).slice(0, 2);

  test("adding twice is adding once, and removing gives the same text back", () => {
    const roundTrip = fc.property(settings, (text) => {
      const file = fileOf(text);
      for (const part of parts) part.add(file);
      const once = file.text;
      const errors = [];
      const { hooks, mcpServers } = parse(once, errors, { allowTrailingComma: true });
      expect(errors).toEqual([]);
      expect(hooks.SessionEnd.at(-1).hooks[0].command).toBe("/n/node /t/tenax.cjs hook gemini; exit 0");
      expect(mcpServers.tenax).toEqual({
        command: "/n/node",
        args: ["/t/tenax.cjs", "mcp", "--tools", "core"],
        env: expect.any(Object),
      });
      if (text.includes("\r\n")) expect(once).not.toMatch(/[^\r]\n/);
      for (const part of parts) part.add(file);
      expect(file.text).toBe(once);
      for (const part of parts) part.remove(file);
      expect(file.text).toBe(text);
    });
    fc.assert(roundTrip, { numRuns: 500 });
  });

  test("a new member follows the file's layout, and a comment stays with its line", () => {
    const added = (text: string) => {
      const file = fileOf(text);
      new JsonFile(file).set(["b", "c"], 2);
      return file.text;
    };
    expect(added('{"a":1}')).toBe('{"a":1,"b":{"c":2}}');
    expect(added('{\n\t"a": 1 // one\n}')).toBe('{\n\t"a": 1, // one\n\t"b": {\n\t\t"c": 2\n\t}\n}');
    expect(added('{\n  "b": {}\n}\n')).toBe('{\n  "b": {\n    "c": 2\n  }\n}\n');
  });

  test("removing a member does not pull the next one into a comment", () => {
    const file = fileOf('{ // note\n "a": 1, "b": 2 }');
    new JsonFile(file).remove(["a"]);
    expect(parse(file.text)).toEqual({ b: 2 });
  });

  test.each([
    ['{"a": 1,\n "b" 2}', "not valid JSON: ColonExpected on line 2"],
    ['{"b": []}', 'must have an object at "b"'],
    ['{"b": null}', 'must have an object at "b"'],
    ["[]", "must have an object at its top"],
    ['{"b": {}, "b": {}}', 'has the key "b" twice'],
  ])("%s is refused", (text, message) => {
    expect(() => new JsonFile(fileOf(text)).set(["b", "c"], 2)).toThrow(message);
  });
});

const linesOf = (...lines: string[]) =>
  fc
    .tuple(fc.subarray(lines), fc.constantFrom("", "\n", "\n\n"), lineEnd)
    .map(([chosen, last, end]) => (chosen.join("\n") + last).replaceAll("\n", end));

describe("TOML", () => {
  const at = ["mcp_servers", "tenax"] as const;
  const table = { command: "C:\\Zoë 林\\node.exe", args: ['a"b', "mcp"], env: { TENAX_HOME: "/h" } };

  test("adding twice is adding once, and removing gives the same text back", () => {
    const configs = linesOf(
      "# mine",
      "model = 'm'  # why",
      "",
      "big = 9007199254740993",
      "when = 2026-01-02",
      'text = """\n[mcp_servers.tenax]\n"""',
      "[mcp_servers.other]\ncommand = 'o'",
      "  ",
      "[[list]]",
      "# the end",
    );
    fc.assert(
      fc.property(configs, (text) => {
        const file = fileOf(text);
        putTable(file, at, table);
        const once = file.text;
        expect(parseToml(once).mcp_servers.tenax).toEqual(table);
        putTable(file, at, table);
        expect(file.text).toBe(once);
        putTable(file, at, { ...table, command: "node" });
        expect(parseToml(file.text).mcp_servers.tenax.command).toBe("node");
        removeTable(file, at);
        expect(file.text).toBe(text);
      }),
    );
  });

  test("the table goes with its subtables, and what the host added after it stays", () => {
    const file = fileOf("a = 1\n");
    putTable(file, at, table);
    file.text +=
      '\n[mcp_servers.tenax.tools.memory_add]\napproval_mode = "approve"\n\n# trusted\n[projects."/p"]\nb = 2\n';
    removeTable(file, at);
    expect(file.text).toBe('a = 1\n\n# trusted\n[projects."/p"]\nb = 2\n');
  });

  test.each([
    ['a = 1\nkey = "hunter2', /^settings is not valid TOML on line 2\. It was left/],
    ["mcp_servers = { other = { command = 'o' } }", /as a table of its own/],
  ])("%s is refused", (text, message) => {
    expect(() => putTable(fileOf(text), at, table)).toThrow(message);
  });
});

describe("Markdown", () => {
  test("a block is replaced in place, and removing it gives the same text back", () => {
    fc.assert(
      fc.property(linesOf("", "# Rules", " ", "- Use $& tabs  ", "<!-- mine -->"), (text) => {
        const file = fileOf(text);
        putBlock(file, "old\nwords");
        putBlock(file, "new\nwords");
        expect(file.text.match(/old|new/g)).toEqual(["new"]);
        removeBlock(file);
        expect(file.text).toBe(text);
      }),
    );
  });

  test("a lone marker is refused, since the block's end is not known", () => {
    expect(() => removeBlock(fileOf("<!-- tenax:start -->\nMy own text"))).toThrow("once each");
  });
});

describe("commands", () => {
  test("any path is read back from its quoted form", () => {
    const path = fc
      .string({ unit: fc.constantFrom(..."aë林 '’\"$`!\\()&;#*~"), minLength: 1 })
      .map((name) => `/${name}`);
    fc.assert(
      fc.property(path, fc.constantFrom("linux", "win32"), (node, platform) => {
        expect(wordsOf(shellLine([node, "hook"], platform))).toEqual([node, "hook"]);
      }),
      { numRuns: 500 },
    );
  });

  test("on Windows, Codex and Gemini get PowerShell's call operator, and Claude Code no shell", async () => {
    const command = ["C:\\Program Files\\node.exe", "C:\\O'Neil\\tenax.cjs"];
    const handlerOf = async (host: string) => {
      const [hooks] = (await ADAPTERS[host].setup()).parts({
        scope: "user",
        env: {},
        platform: "win32",
        project: "/p",
        command,
        variables: {},
        keyVariables: [],
      });
      const file = fileOf("");
      hooks.add(file);
      const [handler] = JSON.parse(file.text).hooks.SessionStart[0].hooks;
      hooks.remove(file);
      expect(file.text).toBe("");
      return handler;
    };
    const call = "& 'C:\\Program Files\\node.exe' 'C:\\O''Neil\\tenax.cjs' hook";
    expect((await handlerOf("codex")).command).toBe(`${call} codex`);
    expect((await handlerOf("gemini")).command).toBe(`${call} gemini; exit 0`);
    expect(await handlerOf("claude-code")).toMatchObject({
      command: command[0],
      args: [command[1], "hook", "claude-code"],
    });
  });
});

import type { Option } from "commander";
import { type NamespaceView, type PermissionList, ROLES, type Token } from "../../../model/access.ts";
import type { Input } from "../../../operations/library.ts";
import { localDay } from "../../../text/dates.ts";
import { printable } from "../../../text/shorten.ts";
import { type CommandSpec, command, type Invocation } from "../command.ts";
import { flag, listed, named, withSynonym } from "../options.ts";
import { paint, table, warn } from "../terminal.ts";
import { counted, nothing } from "../views.ts";

function showPermissions({ owner, grants, notice }: Omit<PermissionList, "namespace">): string {
  if (notice) warn(notice);
  return table([
    [printable(owner), "owner"],
    ...grants.map(({ principal, permission }) => [printable(principal), permission] as const),
  ]);
}

function showNamespace(namespace: NamespaceView): string {
  const { name, id, description, access } = namespace;
  return `${table([
    ["name", name],
    ["id", id],
    ["description", description],
    ["your access", access],
  ])}\n\n${showPermissions(namespace)}`;
}

function tokenLine({ id, principal, agent, role, readOnly, admin, namespaces, expiresAt, revokedAt }: Token): string {
  const marks = [
    agent && agent !== principal && `agent ${agent}`,
    admin && "admin",
    role,
    readOnly && "read-only",
    namespaces && `only ${namespaces.join(", ")}`,
    revokedAt ? `revoked ${localDay(revokedAt)}` : expiresAt && `until ${expiresAt}`,
  ].filter(Boolean);
  return `${paint("dim", id)}  ${printable(principal + (marks.length > 0 ? ` (${marks.join("; ")})` : ""))}`;
}

function granting(operation: "grant" | "revoke", summary: string): CommandSpec {
  return command({
    usage: `${operation} <name> <principal> [permission]`,
    summary,
    examples: [`tenax namespace ${operation} shop reviewer-bot`, `tenax namespace ${operation} shop build-agent write`],
    run: async ({ args: [namespace, principal, permission], open }) =>
      (await open())[operation]({ namespace, principal, permission } as Input<"grant">),
    show: showPermissions,
  });
}

export const namespaceCommands = [
  command({
    usage: "create <name>",
    summary: "Create a namespace, which you then own",
    options: () => [flag("--description <text>", "what it is for")],
    examples: ["tenax namespace create shop"],
    run: async ({ args: [name], flags, open }: Invocation<{ description?: string }>) =>
      (await open()).createNamespace({ ...flags, name }),
    show: showNamespace,
  }),
  command({
    usage: "list",
    summary: "List the namespaces that you may read",
    examples: ["tenax namespace list"],
    run: async ({ open }) => (await open()).listNamespaces(),
    show({ namespaces }) {
      for (const { notice } of namespaces) if (notice) warn(notice);
      return (
        table(
          namespaces.map(({ name, owner, access }) => [printable(name), `${access.padEnd(5)}  owned by ${owner}`]),
        ) || nothing("There is none yet.")
      );
    },
  }),
  command({
    usage: "show [name]",
    summary: "Show a namespace, by default the current one",
    examples: ["tenax namespace show shop"],
    run: async ({ args: [namespace], open }) => (await open()).showNamespace({ namespace }),
    show: showNamespace,
  }),
  granting("grant", "Let a person or agent read (the default) or write"),
  granting("revoke", "Take reading (the default, and writing with it) or only writing away"),
  command({
    usage: "join <name>",
    summary: "Work in one that was shared with you, and move your memories of that name there",
    examples: ["tenax namespace join shop"],
    run: async ({ args: [namespace], open }) => (await open()).joinNamespace({ namespace }),
    show({ namespace, owner, moved, setAside }) {
      const rest = setAside ? ` Moved ${counted(moved, "memories")}; the rest of yours is in ${setAside}.` : "";
      return printable(`${namespace} now means ${owner}'s.${rest}`);
    },
  }),
  command({
    usage: "permissions [name]",
    summary: "Say who may read, and who may write",
    examples: ["tenax namespace permissions shop"],
    run: async ({ args: [namespace], open }) => (await open()).listPermissions({ namespace }),
    show: showPermissions,
  }),
  command({
    usage: "delete <name>",
    summary: "Delete a namespace, for good",
    options: () => [flag("--force", "even if it holds memories or turns")],
    examples: ["tenax namespace delete scratch --force"],
    run: async ({ args: [namespace], flags, open }: Invocation<{ force?: boolean }>) =>
      (await open()).deleteNamespace({ ...flags, namespace }),
    show: ({ name }) => `Deleted ${printable(name)}.`,
  }),
];

const tokenOptions = (): Option[] => [
  flag("--agent <name>", "the agent that it is for; all its writes are credited to that name"),
  flag("--user <name>", 'the person that it acts as; "local" is you on this machine (default: the agent)'),
  flag("--role <role>", `limit it to a role: ${ROLES.join(", ")}`),
  flag("--read-only", "it may not write"),
  ...withSynonym(
    named("namespaces", listed("--namespace <list>", "the only namespaces that it reaches")),
    "--project <list>",
  ),
  flag("--expires <when>", 'a time, or a span such as "12h" or "30d"'),
  flag("--admin", "it may make tokens, and manage every project"),
];

export const tokenCommands = [
  command({
    usage: "create",
    summary: "Make a token, and print it this once",
    options: tokenOptions,
    examples: [
      "tenax token create --agent build-agent --namespace shop --expires 30d",
      "tenax token create --user local",
    ],
    run: async ({ flags, open }: Invocation<Input<"createToken">>) => (await open()).createToken(flags),
    show(created) {
      warn(`Token ${created.id} is for ${created.principal}. Keep it now: only its hash is stored.`);
      return created.token;
    },
  }),
  command({
    usage: "list",
    summary: "List the tokens",
    examples: ["tenax token list"],
    run: async ({ open }) => (await open()).listTokens(),
    show: ({ tokens }) => tokens.map(tokenLine).join("\n") || nothing("There is none yet."),
  }),
  command({
    usage: "revoke <id>",
    summary: "Revoke a token, at once and on every server",
    examples: ["tenax token revoke ID"],
    run: async ({ args: [id], open }) => (await open()).revokeToken({ id }),
    show: tokenLine,
  }),
];

export const whoAmICommand = command({
  usage: "whoami",
  summary: "Say who you are to this folder's memory, and what limits you",
  examples: ["tenax whoami"],
  run: async ({ open }) => (await open()).whoAmI(),
  show: ({ principal, agent, admin, readOnly, roles, namespaces }) =>
    table([
      ["principal", principal + (admin ? " (admin)" : "")],
      ["agent", agent],
      ["role", [...roles, ...(readOnly ? ["read-only"] : [])].join(", ")],
      ["only", namespaces?.join(", ")],
    ]),
});

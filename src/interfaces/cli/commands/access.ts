import type { NamespaceView, PermissionList, TokenView } from "../../../model/access.ts";
import { localDay } from "../../../text/dates.ts";
import { printable } from "../../../text/shorten.ts";
import type { CommandSpec } from "../command.ts";
import { operationCommand } from "../command.ts";
import { paint, table, warn } from "../terminal.ts";
import { counted, nothing } from "../views.ts";

function showPermissions({ owner, grants, notice }: Omit<PermissionList, "namespace">): string {
  for (const line of new Set([...(notice?.split("\n") ?? []), ...grants.flatMap(({ warning }) => warning ?? [])]))
    warn(line);
  return table([
    [printable(owner), "owner"],
    ...grants.map(
      ({ principal, permission, warning }) =>
        [printable(principal), warning ? `${permission} (no token for it)` : permission] as const,
    ),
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

function tokenLine({
  id,
  principal,
  agent,
  role,
  readOnly,
  admin,
  namespaces,
  expiresAt,
  revokedAt,
  warning,
}: TokenView): string {
  const marks = [
    agent && agent !== principal && `agent ${agent}`,
    admin && "admin",
    role,
    readOnly && "read-only",
    namespaces && `only ${namespaces.join(", ")}`,
    warning && "a grant is missing",
    revokedAt ? `revoked ${localDay(revokedAt)}` : expiresAt && `until ${expiresAt}`,
  ].filter(Boolean);
  return `${paint("dim", id)}  ${printable(principal + (marks.length > 0 ? ` (${marks.join("; ")})` : ""))}`;
}

function granting(operation: "grant" | "revoke", summary: string): CommandSpec {
  return operationCommand(operation, {
    usage: `${operation} <name> <principal> [permission]`,
    summary,
    args: ["namespace", "principal", "permission"],
    examples: [`tenax namespace ${operation} shop reviewer-bot`, `tenax namespace ${operation} shop build-agent write`],
    show: showPermissions,
  });
}

export const namespaceCommands = [
  operationCommand("createNamespace", {
    usage: "create <name>",
    summary: "Create a namespace, which you then own",
    examples: ["tenax namespace create shop"],
    show: showNamespace,
  }),
  operationCommand("listNamespaces", {
    usage: "list",
    summary: "List the namespaces that you may read",
    examples: ["tenax namespace list"],
    show({ namespaces }) {
      for (const { notice } of namespaces) if (notice) warn(notice);
      return (
        table(
          namespaces.map(({ name, owner, access }) => [printable(name), `${access.padEnd(5)}  owned by ${owner}`]),
        ) || nothing("There is none yet.")
      );
    },
  }),
  operationCommand("showNamespace", {
    usage: "show [name]",
    summary: "Show a namespace, by default the current one",
    args: ["namespace"],
    examples: ["tenax namespace show shop"],
    show: showNamespace,
  }),
  granting("grant", "Let a person or agent read (the default) or write"),
  granting("revoke", "Take reading (the default, and writing with it) or only writing away"),
  operationCommand("joinNamespace", {
    usage: "join <name>",
    summary: "Work in one that was shared with you, and move your memories of that name there",
    args: ["namespace"],
    examples: ["tenax namespace join shop"],
    show({ namespace, owner, moved, setAside }) {
      const rest = setAside ? ` Moved ${counted(moved, "memories")}; the rest of yours is in ${setAside}.` : "";
      return printable(`Joined ${namespace}, which ${owner} owns.${rest}`);
    },
  }),
  operationCommand("listPermissions", {
    usage: "permissions [name]",
    summary: "Say who may read, and who may write",
    args: ["namespace"],
    examples: ["tenax namespace permissions shop"],
    show: showPermissions,
  }),
  operationCommand("deleteNamespace", {
    usage: "delete <name>",
    summary: "Delete a namespace, for good",
    args: ["namespace"],
    examples: ["tenax namespace delete scratch --force"],
    show: ({ name }) => `Deleted ${printable(name)}.`,
  }),
];

export const tokenCommands = [
  operationCommand("createToken", {
    usage: "create",
    summary: "Make a token, and print it this once",
    flags: { spell: { namespaces: { name: "--namespace", synonym: "--project" } } },
    examples: [
      "tenax token create --agent build-agent --namespace shop --expires 30d",
      "tenax token create --user local",
    ],
    show(created) {
      warn(`Token ${created.id} is for ${created.principal}. Keep it now: only its hash is stored.`);
      if (created.warning) warn(created.warning);
      return created.token;
    },
  }),
  operationCommand("listTokens", {
    usage: "list",
    summary: "List the tokens",
    examples: ["tenax token list"],
    show({ tokens }) {
      for (const warning of new Set(tokens.flatMap((token) => token.warning ?? []))) warn(warning);
      return tokens.map(tokenLine).join("\n") || nothing("There is none yet.");
    },
  }),
  operationCommand("revokeToken", {
    usage: "revoke <id>",
    summary: "Revoke a token, at once and on every server",
    examples: ["tenax token revoke ID"],
    show: tokenLine,
  }),
];

export const whoAmICommand = operationCommand("whoAmI", {
  usage: "whoami",
  summary: "Say who you are to this folder's memory, and what limits you",
  examples: ["tenax whoami"],
  show: ({ principal, agent, admin, readOnly, roles, namespaces, warning }) =>
    table([
      ["principal", principal + (admin ? " (admin)" : "")],
      ["agent", agent],
      ["role", [...roles, ...(readOnly ? ["read-only"] : [])].join(", ")],
      ["only", namespaces?.join(", ")],
      ["missing", warning && printable(warning)],
    ]),
});

// Operations on projects, namespaces, grants and tokens.
import {
  CreateNamespaceInput,
  CreateTokenInput,
  DeleteNamespaceInput,
  GrantInput,
  Joined,
  JoinInput,
  NamespaceList,
  NamespaceView,
  NewToken,
  PermissionList,
  Published,
  PublishInput,
  SharedTranscript,
  ShareTranscriptInput,
  Token,
  TokenInput,
  TokenList,
  WhoAmI,
} from "../../model/access.ts";
import { NoInput } from "../../model/fields.ts";
import {
  AddProjectInput,
  CurrentProject,
  NamespaceInput,
  Project,
  ProjectList,
  RenameProjectInput,
} from "../../model/namespace.ts";
import { Unpublished, UnpublishedInput } from "../../model/unpublished.ts";
import { onDemand, operation } from "../operation.ts";

const sharing = () => import("../../engine/admin/sharing.ts");
const joining = () => import("../../engine/admin/join.ts");
const publishing = () => import("../../engine/write/publish.ts");
const privateSide = () => import("../../engine/sync/team/private.ts");
const tokens = () => import("../../engine/admin/tokens.ts");
const projects = () => import("../../engine/admin/projects.ts");

export const accessOperations = {
  createNamespace: operation({
    summary: "Create a namespace, which the caller then owns.",
    permission: "write",
    input: CreateNamespaceInput,
    output: NamespaceView,
    run: onDemand(sharing, "addNamespace"),
  }),
  listNamespaces: operation({
    summary: "List the namespaces that the caller may read.",
    permission: "read",
    input: NoInput,
    output: NamespaceList,
    run: onDemand(sharing, "listNamespaces"),
  }),
  showNamespace: operation({
    summary: "Show a namespace, with its owner and grants.",
    permission: "read",
    input: NamespaceInput,
    output: NamespaceView,
    run: onDemand(sharing, "showNamespace"),
  }),
  grant: operation({
    summary: "Let someone read a namespace, or write to it.",
    permission: "write",
    input: GrantInput,
    output: PermissionList,
    run: onDemand(sharing, "grant"),
  }),
  revoke: operation({
    summary: "Take a grant back. Without reading there is no writing.",
    permission: "write",
    input: GrantInput,
    output: PermissionList,
    run: onDemand(sharing, "revoke"),
  }),
  joinNamespace: operation({
    summary: "Make a shared namespace the one that its name means, and move the caller's memories of that name there.",
    permission: "write",
    input: JoinInput,
    output: Joined,
    run: onDemand(joining, "joinNamespace"),
  }),
  listPermissions: operation({
    summary: "Say who may read a namespace, and who may write.",
    permission: "read",
    input: NamespaceInput,
    output: PermissionList,
    run: onDemand(sharing, "listPermissions"),
  }),
  publish: operation({
    summary: "Let a namespace's readers see memories that were the caller's alone.",
    permission: "write",
    input: PublishInput,
    output: Published,
    run: onDemand(publishing, "publish"),
    runAsClient: async (...call) => (await privateSide()).publishToServer(...call),
  }),
  listUnpublished: operation({
    summary: "List what was captured for the caller in shared namespaces, and is neither published nor kept back yet.",
    permission: "read",
    input: UnpublishedInput,
    output: Unpublished,
    run: onDemand(publishing, "listUnpublished"),
    runAsClient: async (...call) => (await privateSide()).listUnpublishedOnServer(...call),
  }),
  shareTranscript: operation({
    summary: "Let a namespace's readers see one of the caller's conversations, as far as it has come.",
    permission: "write",
    input: ShareTranscriptInput,
    output: SharedTranscript,
    run: onDemand(sharing, "shareTranscript"),
  }),
  deleteNamespace: operation({
    summary: "Delete a namespace with all that it holds, for good.",
    permission: "write",
    input: DeleteNamespaceInput,
    output: NamespaceView,
    run: onDemand(sharing, "deleteNamespace"),
  }),
  createToken: operation({
    summary: "Make a token. Only its hash is stored.",
    permission: "write",
    input: CreateTokenInput,
    output: NewToken,
    run: onDemand(tokens, "createToken"),
  }),
  listTokens: operation({
    summary: "List the caller's tokens, or for an admin everyone's.",
    permission: "read",
    input: NoInput,
    output: TokenList,
    run: onDemand(tokens, "listTokens"),
  }),
  revokeToken: operation({
    summary: "Revoke a token, at once and on every server.",
    permission: "write",
    input: TokenInput,
    output: Token,
    run: onDemand(tokens, "revokeToken"),
  }),
  whoAmI: operation({
    summary: "Say who the caller is, and what limits them.",
    permission: "read",
    input: NoInput,
    output: WhoAmI,
    run: onDemand(tokens, "whoAmI"),
  }),
};

export const projectOperations = {
  currentProject: operation({
    summary: "Name the project that the caller works in, without creating it.",
    permission: "read",
    input: NoInput,
    output: CurrentProject,
    run: onDemand(() => import("../../engine/core/at-home.ts"), "describeCurrentProject"),
  }),
  addProject: operation({
    summary: "Add a project or change its details, and bind a folder to it.",
    permission: "write",
    local: true,
    input: AddProjectInput,
    output: Project,
    run: onDemand(projects, "addProject"),
  }),
  renameProject: operation({
    summary: "Rename a project. Ids stay; URIs take the new name.",
    permission: "write",
    input: RenameProjectInput,
    output: Project,
    run: onDemand(projects, "renameProject"),
  }),
  listProjects: operation({
    summary: "List the projects.",
    permission: "read",
    input: NoInput,
    output: ProjectList,
    run: onDemand(projects, "listProjects"),
  }),
  showProject: operation({
    summary: "Show one project.",
    permission: "read",
    input: NamespaceInput,
    output: Project,
    run: onDemand(projects, "showProject"),
  }),
};

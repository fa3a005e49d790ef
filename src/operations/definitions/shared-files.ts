// Operations that keep a project's memories as files in its repository.
import { NoInput } from "../../model/fields.ts";
import { Shared, SharedListing, ShareInput, SuggestedShares, SuggestSharesInput } from "../../model/shared-files.ts";
import { onDemand, operation } from "../operation.ts";

const share = () => import("../../engine/capture/shared/share.ts");

export const sharedFileOperations = {
  share: operation({
    summary: "Write memories into the repository's .tenax/memories, one Markdown file each. Commits nothing.",
    permission: "write",
    local: true,
    input: ShareInput,
    output: Shared,
    run: onDemand(share, "share"),
  }),
  suggestShares: operation({
    summary: "List the memories most worth sharing in the repository. Leaves out preferences and personal ones.",
    permission: "read",
    input: SuggestSharesInput,
    output: SuggestedShares,
    run: onDemand(share, "suggestShares"),
    runAsClient: async (...call) => (await share()).suggestOnServer(...call),
  }),
  listShared: operation({
    summary: "Read the files in the repository's .tenax/memories, and say which are skipped or not committed.",
    permission: "read",
    local: true,
    input: NoInput,
    output: SharedListing,
    run: onDemand(share, "listShared"),
  }),
};

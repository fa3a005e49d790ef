import { NoInput } from "../model/fields.ts";
import { Diagnosis, DoctorInput, Status } from "../model/health.ts";
import { NamespaceInput } from "../model/namespace.ts";
import { AutoLinks, Merges } from "../model/tending.ts";
import { BackfillResult, ConsolidateInput, Consolidation, UpkeepInput, UpkeepResult } from "../model/upkeep.ts";
import { onDemand, operation } from "./operation.ts";

const backfill = () => import("../engine/upkeep/backfill.ts");
const consolidate = () => import("../engine/upkeep/consolidate.ts");
const upkeep = () => import("../engine/upkeep/upkeep.ts");
const steps = () => import("../engine/upkeep/steps.ts");

export const upkeepOperations = {
  backfill: operation({
    summary: "Work out entities, confidence, importance and emotion again, where nobody stated them.",
    permission: "write",
    input: NamespaceInput,
    output: BackfillResult,
    run: onDemand(backfill, "backfill"),
  }),
  consolidate: operation({
    summary: "Merge duplicates and sum up clusters, when that is due.",
    permission: "write",
    input: ConsolidateInput,
    output: Consolidation,
    run: onDemand(consolidate, "consolidate"),
  }),
  upkeep: operation({
    summary: "Run all maintenance. Safe to repeat and to interrupt.",
    permission: "write",
    input: UpkeepInput,
    output: UpkeepResult,
    run: onDemand(upkeep, "upkeep"),
  }),
  status: operation({
    summary: "Count what is stored.",
    permission: "read",
    input: NoInput,
    output: Status,
    run: onDemand(() => import("../engine/overview/status.ts"), "status"),
  }),
  doctor: operation({
    summary: "Check the store, the model, git and the agents' hooks, and say what is reduced or broken.",
    permission: "read",
    local: true,
    input: DoctorInput,
    output: Diagnosis,
    run: onDemand(() => import("../engine/repair/secrets.ts"), "doctorWithSecrets"),
  }),
  autoLink: operation({
    summary: "Link the memories that were edited, or saved without the model, to their neighbours.",
    permission: "write",
    input: NamespaceInput,
    output: AutoLinks,
    run: onDemand(steps, "autoLink"),
  }),
  mergeDuplicates: operation({
    summary: "Consolidate now, but only merge duplicates and write no summary.",
    permission: "write",
    input: NamespaceInput,
    output: Merges,
    run: onDemand(steps, "mergeDuplicates"),
  }),
};

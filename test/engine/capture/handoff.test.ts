import { describe, expect, it } from "vitest";
import { handoffOf } from "../../../src/engine/capture/handoff.ts";
import { emptySessionState, follow, withHookSteps } from "../../../src/engine/capture/session-state.ts";
import { callOf, taskEvents } from "../../../src/hosts/claude-code/adapter.ts";

const at = "2026-03-01T09:00:00.000Z";
const user = (content: string) => ({ kind: "message", role: "user", content, at });
const agent = (content: string) => ({ kind: "message", role: "assistant", content, at });
const edit = (path = "refunds.ts") => ({ kind: "edit", path, at });

function stateAfter(...steps) {
  const state = emptySessionState();
  for (const step of steps) follow(state, step);
  return state;
}
const handoff = (...steps) => handoffOf(stateAfter(...steps));

const WORK = [
  user("Add refunds to the shop"),
  edit(),
  agent("Full refunds work. Left: partial amounts, the CSV export."),
];

describe("a drafted handoff", () => {
  it.each([
    ["gotta run, tmrw", "See you tomorrow!"],
    ["muss los, bis morgen", "Alles klar, bis morgen!"],
    ["me voy, hasta mañana", "¡Perfecto! Hasta mañana, que descanses."],
    ["我得走了，明天见", "好的，明天见！"],
    ["また明日", "お疲れさまでした。また明日。"],
    ["thanks!", "You're welcome!"],
  ])("is the same after %j", (farewell, reply) => {
    expect(handoff(...WORK, user(farewell), agent(reply))).toEqual({
      intent: "Add refunds to the shop",
      summary: "Last result: Full refunds work. Left: partial amounts, the CSV export.\nFiles changed: refunds.ts",
      workingState: null,
    });
    expect(handoff(user(farewell), agent(reply))).toEqual({ intent: null, summary: null, workingState: null });
  });

  it("keeps a parting word that says what is next, beside the work", () => {
    const { summary } = handoff(...WORK, user("gotta run, tmrw we do the tax rounding"), agent("See you!"));
    expect(summary).toMatch(/^Last result: Full refunds.*\nThen the user said: .*tax rounding\nFiles/);
  });

  it("keeps what remained, past a small last step", () => {
    const { summary } = handoff(...WORK, user("rename amt to amount"), edit(), agent("Renamed."));
    expect(summary).toMatch(
      /^Earlier result: .*the CSV export\.\nLast request: rename amt to amount\nLast result: Renamed/,
    );
  });

  it.each(["ja bitte", "好的", "yes"])("takes %j for consent to the request before it", (consent) => {
    const steps = [
      user("Gutscheine einbauen"),
      agent("Auch für Teilbeträge?"),
      user(consent),
      edit(),
      agent("Fertig."),
    ];
    expect(handoff(...steps).intent).toBe("Gutscheine einbauen");
    expect(handoff(...WORK, ...steps).summary).toContain("Last request: Gutscheine einbauen\nLast result: Fertig.");
  });

  it("keeps the start and the end of a long reply, in whole items", () => {
    const details = Array.from(
      { length: 40 },
      (_, i) => `${i % 2 ? "### " : ""}${i + 1}. **Tabelle ${i}** wurde angepasst und geprüft`,
    );
    const reply = [
      "Die Migration läuft.",
      "```sql\nselect 1;\nselect 2;\n```",
      ...details,
      "## Offen",
      "- Rollback testen",
    ];
    const { summary } = handoff(user("Migriere das Schema"), edit(), agent(reply.join("\n")));
    expect(summary).toMatch(/^Last result: Die Migration läuft\..*geprüft … \d+\. Tabelle.* Offen - Rollback testen\n/);
    expect(summary).not.toContain("select");
    expect(Buffer.byteLength(summary)).toBeLessThan(900);
  });

  it("lists the open items of a checklist, or of Claude Code's tasks", () => {
    const list = agent("- [ ] old\n\nNow:\n- [x] refunds\n- [ ] export");
    expect(handoff(...WORK, list, user("bye"), agent("Bye!")).workingState).toBe("To do: export");
    const tasks = [
      ["TaskCreate", { subject: "Refunds" }, { task: { id: "1" } }],
      ["TaskCreate", { subject: "Export" }, { task: { id: "2" } }],
      ["TaskCreate", { subject: "Mistake" }, { task: { id: "3" } }],
      ["TaskUpdate", { taskId: "1", status: "completed" }],
      ["TaskUpdate", { taskId: "2", owner: "me" }],
      ["TaskUpdate", { taskId: "3", status: "deleted" }],
    ].flatMap(([name, input, response]) =>
      taskEvents(callOf(name, input), response).map((event) => ({ ...event, at })),
    );
    expect(handoff(...WORK, ...tasks).workingState).toBe("To do: Export");
  });

  it("says that work was cut off, though the agent had spoken", () => {
    const cutOff = handoff(...WORK, user("Now the CSV export"), agent("On it."), edit("csv.ts"));
    expect(cutOff.workingState).toBe("Not answered yet: Now the CSV export");
  });

  it("is the same when the hooks repeat any end of the transcript, or go past it", () => {
    const steps = [
      ...WORK,
      user("rename amt to amount"),
      edit(),
      agent("Renamed."),
      user("gotta run, tmrw"),
      agent("Bye!"),
    ];
    for (let read = 0; read <= steps.length; read++)
      for (const spooledFrom of [0, 3, 6].filter((from) => from <= read))
        expect(handoffOf(withHookSteps(stateAfter(...steps.slice(0, read)), steps.slice(spooledFrom)))).toEqual(
          handoff(...steps),
        );
  });

  it("is still drafted from the state that an earlier release stored", () => {
    const stored = {
      ...emptySessionState(),
      goal: "Add refunds",
      request: "Add tests",
      reply: "Added.",
      answered: true,
    };
    expect(handoffOf(stored).summary).toBe("Last request: Add tests\nLast result: Added.");
  });
});

import { type ReactNode, useRef } from "react";
import { HOST_TABLE, HOSTS, type HostName } from "../../../../src/model/conversation.ts";
import { useRead } from "../../api/hooks.ts";
import { useParams } from "../../shell/address.ts";
import { useCurrentProject } from "../../shell/current-project.ts";
import { Button, Field } from "../../ui/controls.tsx";
import { useDraft } from "../../ui/draft.ts";
import { formatCount } from "../../ui/format.ts";
import { useKeys } from "../../ui/keys.ts";
import { Card } from "../../ui/layout.tsx";

/** The hook looks up no more of a prompt than this. */
const LONGEST_PROMPT = 2000;
const MOST_TOKENS = 2000;
const RESTING_MS = 200;

export function useQuestion(): { prompt: string; host: HostName; budget: number | undefined; afterStart: boolean } {
  const [params] = useParams();
  const budget = params.get("budget") ?? "";
  return {
    prompt: (params.get("q") ?? "").slice(0, LONGEST_PROMPT),
    host: HOSTS.find((host) => host === params.get("host")) ?? "claude-code",
    budget: /^\d{1,4}$/.test(budget) ? Number(budget) : undefined,
    afterStart: params.get("start") !== "no",
  };
}

/** The draft, which goes into the URL after a pause in typing. */
function useParamDraft(name: string): ReturnType<typeof useDraft> {
  const [, setParams] = useParams();
  return useDraft(RESTING_MS, (value) => setParams({ [name]: value }, { replace: true }));
}

function Budget({ usual }: { usual: number }): ReactNode {
  const [{ budget }, [draft, setDraft], slider] = [
    useQuestion(),
    useParamDraft("budget"),
    useRef<HTMLInputElement>(null),
  ];
  const tokens = Number(draft || (draft === "" ? usual : (budget ?? usual)));
  const reset = (): void => {
    setDraft("");
    slider.current?.focus();
  };
  return (
    <>
      <Field label={`Budget: ${formatCount(tokens)} tokens`}>
        <input
          ref={slider}
          className="why-budget"
          type="range"
          max={Math.max(MOST_TOKENS, usual, budget ?? 0)}
          step={10}
          value={tokens}
          onChange={({ target }) => setDraft(target.value)}
        />
      </Field>
      {tokens !== usual && (
        <Button kind="quiet" title="The setting is tuning.hooks.promptTokens" onClick={reset}>
          Back to the hook's {formatCount(usual)}
        </Button>
      )}
    </>
  );
}

function ProjectField({ project }: { project: string }): ReactNode {
  const [current, [, setParams]] = [useCurrentProject(), useParams()];
  const stored = useRead("listNamespaces", {}).data?.namespaces.map(({ name }) => name) ?? [];
  return (
    <Field label="Works in">
      <select value={project} onChange={({ target }) => setParams({ project: target.value }, { replace: true })}>
        {[...new Set([current ?? "", ...stored, project])].map((name) => (
          <option key={name} value={name}>
            {name || "The project that fits best"}
          </option>
        ))}
      </select>
    </Field>
  );
}

export function PromptForm({ project, usualBudget }: { project: string; usualBudget: number | undefined }): ReactNode {
  const [{ prompt, host, afterStart }, [, setParams], [draft, setDraft]] = [
    useQuestion(),
    useParams(),
    useParamDraft("q"),
  ];
  const box = useRef<HTMLTextAreaElement>(null);
  useKeys({ "/": () => box.current?.focus() });
  return (
    <Card className="stack">
      <Field label="Prompt">
        <textarea
          ref={box}
          rows={2}
          maxLength={LONGEST_PROMPT}
          placeholder="Why do the payment tests fail on CI?"
          aria-keyshortcuts="/"
          value={draft ?? prompt}
          onChange={({ target }) => setDraft(target.value)}
        />
      </Field>
      <div className="why-settings">
        <Field label="Agent">
          <select value={host} onChange={({ target }) => setParams({ host: target.value }, { replace: true })}>
            {HOSTS.map((each) => (
              <option key={each} value={each}>
                {HOST_TABLE[each].title}
              </option>
            ))}
          </select>
        </Field>
        <ProjectField project={project} />
        <label className="check">
          <input
            type="checkbox"
            checked={afterStart}
            onChange={({ target }) => setParams({ start: target.checked ? undefined : "no" }, { replace: true })}
          />
          With the session's start
        </label>
        {usualBudget !== undefined && <Budget usual={usualBudget} />}
      </div>
    </Card>
  );
}

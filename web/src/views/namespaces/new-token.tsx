import { Check, Copy } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import type { NewToken, Role } from "../../../../src/model/access.ts";
import { call } from "../../api/client.ts";
import { useRead } from "../../api/hooks.ts";
import { Button, Field, Segments } from "../../ui/controls.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { Form } from "../../ui/form.tsx";
import { toast } from "../../ui/toasts.tsx";
import { Warning } from "./warning.tsx";

const ROLE_NOTES: Record<Role, string> = {
  orchestrator: "everything",
  planner: "reads, adds and edits",
  executor: "reads, adds, edits its own",
  researcher: "reads and adds",
  reviewer: "reads and edits",
  monitor: "only reads",
};

// biome-ignore format: one line
const EXPIRIES = [["1d", "In a day"], ["7d", "In a week"], ["30d", "In 30 days"], ["90d", "In 90 days"], ["365d", "In a year"], ["", "Never"]];
// biome-ignore format: one line
const SCOPES = [["all", "All that it is granted"], ["some", "Only some"]] as const;

/** Undefined for no limit. */
function Scope({ ids, onChange }: { ids?: string[]; onChange(ids: string[] | undefined): void }): ReactNode {
  // Namespaces are sent by id, which survives a rename. Global is sent by name, which means each person's own.
  const namespaces = (useRead("listNamespaces", {}).data?.namespaces ?? []).map(({ id, name }) => ({
    id: name === "global" ? name : id,
    name,
  }));
  return (
    <div className="field">
      <span>Namespaces</span>
      <div>
        <Segments
          label="Namespaces"
          options={SCOPES}
          value={ids ? "some" : "all"}
          onChange={(scope) => onChange(scope === "some" ? (ids ?? []) : undefined)}
        />
      </div>
      {ids && (
        <div className="namespaces-choices">
          {namespaces.map(({ id, name }) => (
            <label key={id} className="check">
              <input
                type="checkbox"
                checked={ids.includes(id)}
                onChange={({ target }) => onChange(target.checked ? [...ids, id] : ids.filter((each) => each !== id))}
              />
              <span className="text">{name}</span>
            </label>
          ))}
          <p className="small muted">A scope only narrows. Its person still needs to own each, or to have a grant.</p>
        </div>
      )}
    </div>
  );
}

function TokenForm({ onMade }: { onMade(made: NewToken): void }): ReactNode {
  const [namespaces, setNamespaces] = useState<string[]>();
  return (
    <Form
      verb="Create token"
      isReady={namespaces?.length !== 0}
      onSubmit={async (field) => {
        const [user, agent, expires, role] = [field("user"), field("agent"), field("expires"), field("role") as Role];
        if (!user && !agent) throw new Error("Say who the token is for: a person, an agent, or both.");
        const [readOnly, admin] = [Boolean(field("readOnly")), Boolean(field("admin"))];
        onMade(await call("createToken", { user, agent, role, expires, readOnly, admin, namespaces }));
      }}
    >
      <div className="namespaces-fields">
        <Field label="Person">
          <input name="user" autoComplete="off" placeholder="Who it acts as" data-autofocus />
        </Field>
        <Field label="Agent">
          <input name="agent" autoComplete="off" placeholder="Who its writes are credited to" />
        </Field>
        <Field label="Role">
          <select name="role">
            <option value="">None: no limit</option>
            {Object.entries(ROLE_NOTES).map(([role, note]) => (
              <option key={role} value={role}>
                {role}: {note}
              </option>
            ))}
          </select>
        </Field>
        <Field label="Expires">
          <select name="expires" defaultValue="90d">
            {EXPIRIES.map(([span, words]) => (
              <option key={span} value={span}>
                {words}
              </option>
            ))}
          </select>
        </Field>
      </div>
      <Scope ids={namespaces} onChange={setNamespaces} />
      <label className="check">
        <input type="checkbox" name="readOnly" /> Read-only
      </label>
      <label className="check">
        <input type="checkbox" name="admin" /> Admin: makes tokens, and manages every project
      </label>
    </Form>
  );
}

function Secret({ made: { token: secret, warning }, onClose }: { made: NewToken; onClose(): void }): ReactNode {
  const [[isCopied, setCopied], input] = [useState(false), useRef<HTMLInputElement>(null)];
  const copy = async (): Promise<void> => {
    try {
      await navigator.clipboard.writeText(secret);
      setCopied(true);
    } catch {
      // A page that is served over plain HTTP has no clipboard.
      input.current?.select();
      toast({ text: "The browser does not let this page copy. The token is selected: copy it with the keyboard." });
    }
  };
  return (
    <div className="stack">
      <p>Copy it now. Only its hash is stored, so it cannot be shown again.</p>
      <input ref={input} className="namespaces-secret" aria-label="The new token" value={secret} readOnly />
      <Warning text={warning} />
      <div className="row form-buttons">
        <Button onClick={onClose}>Done</Button>
        <Button kind="primary" icon={isCopied ? Check : Copy} onClick={copy} autoFocus>
          {isCopied ? "Copied" : "Copy"}
        </Button>
      </div>
    </div>
  );
}

/** Only this dialog holds the token, so it is gone once the dialog closes. */
export function NewTokenDialog({ onClose }: { onClose(): void }): ReactNode {
  const [made, setMade] = useState<NewToken>();
  return (
    <Dialog title={made ? "Your new token" : "New token"} onClose={onClose}>
      {made ? <Secret made={made} onClose={onClose} /> : <TokenForm onMade={setMade} />}
    </Dialog>
  );
}

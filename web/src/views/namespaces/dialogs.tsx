import { type ReactNode, useState } from "react";
import type { Grant, NamespaceView } from "../../../../src/model/access.ts";
import { call } from "../../api/client.ts";
import { useParams } from "../../shell/address.ts";
import { Field } from "../../ui/controls.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { Form } from "../../ui/form.tsx";
import { toast } from "../../ui/toasts.tsx";

interface Props {
  namespace: NamespaceView;
  onClose(): void;
}

/** `names` are all that a token with a scope can create. */
export function CreateDialog({ names, onClose }: { names: string[] | undefined; onClose(): void }): ReactNode {
  return (
    <Dialog title="New namespace" onClose={onClose}>
      <Form
        verb="Create"
        onSubmit={async (field) => {
          const { name } = await call("createNamespace", { name: field("name") ?? "", description: field("about") });
          onClose();
          toast({ text: `Created ${name}.` });
        }}
      >
        <Field label="Name">
          {names ? (
            <select name="name" data-autofocus>
              {names.map((name) => (
                <option key={name}>{name}</option>
              ))}
            </select>
          ) : (
            <input name="name" required autoComplete="off" data-autofocus />
          )}
        </Field>
        <Field label="Description (optional)">
          <input name="about" autoComplete="off" />
        </Field>
      </Form>
    </Dialog>
  );
}

export function DeleteDialog({ namespace: { id, name, grants }, onClose }: Props): ReactNode {
  const [[typed, setTyped], [params, setParams]] = [useState(""), useParams()];
  return (
    <Dialog title="Delete this namespace?" onClose={onClose}>
      <Form
        verb="Delete for good"
        kind="danger"
        isReady={typed.trim().normalize() === name}
        onSubmit={async () => {
          await call("deleteNamespace", { namespace: id, force: true });
          if (params.get("project") === name) setParams({ project: undefined }, { replace: true });
          onClose();
          toast({ text: `Deleted ${name}.` });
        }}
      >
        <p>
          All memories, sessions and transcripts of <strong className="text">{name}</strong> are erased
          {grants.length > 0 && ", for those it is shared with too"}. This cannot be undone.
        </p>
        <Field label="Type its name to confirm">
          <input
            value={typed}
            onChange={({ target }) => setTyped(target.value)}
            autoComplete="off"
            data-autofocus
            data-confirms
          />
        </Field>
      </Form>
    </Dialog>
  );
}

export function ShareDialog({ namespace: { id, name, owner, grants }, onClose }: Props): ReactNode {
  const share = async (principal: string, permission: Grant["permission"]): Promise<void> => {
    if (principal === owner) throw new Error(`${owner} owns it, and needs no grant.`);
    const after = await call("grant", { namespace: id, principal, permission });
    // A grant never lowers what someone has. In this order they can read throughout.
    const isLowered = permission === "read" && grants.some((each) => each.principal === principal);
    if (isLowered) await call("revoke", { namespace: id, principal, permission: "write" });
    onClose();
    const warning = after.grants.find((each) => each.principal === principal && each.warning)?.warning;
    const done = `${principal} can ${permission === "read" ? "read" : "write to"} ${name}.`;
    toast({ text: warning ?? done, isError: Boolean(warning) });
  };
  return (
    <Dialog title={`Share ${name}`} onClose={onClose}>
      <Form
        verb="Grant"
        onSubmit={(field) => share(field("principal") ?? "", field("permission") as Grant["permission"])}
      >
        <Field label="Person or agent">
          <input name="principal" required autoComplete="off" placeholder="As their token names them" data-autofocus />
        </Field>
        <Field label="Access">
          <select name="permission">
            <option value="read">Read</option>
            <option value="write">Read and write</option>
          </select>
        </Field>
        <p className="small muted">Your private memories and your transcripts stay yours alone.</p>
      </Form>
    </Dialog>
  );
}

export function LeaveDialog({ namespace, principal, onClose }: Props & { principal: string }): ReactNode {
  return (
    <Dialog title={`Leave ${namespace.name}?`} onClose={onClose}>
      <Form
        verb="Leave"
        kind="danger"
        onSubmit={() => call("revoke", { namespace: namespace.id, principal }).then(onClose)}
      >
        <p>
          You lose your access to it. Only <strong className="text">{namespace.owner}</strong> or an admin can give it
          back.
        </p>
      </Form>
    </Dialog>
  );
}

import { FolderOpen, Plus, Trash2, UserPlus, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import type { GrantView, NamespaceView, WhoAmI } from "../../../../src/model/access.ts";
import { call } from "../../api/client.ts";
import { act, useRead } from "../../api/hooks.ts";
import { may } from "../../api/rights.ts";
import { useHref, useScope } from "../../shell/address.ts";
import { Button, IconButton } from "../../ui/controls.tsx";
import { formatDate } from "../../ui/format.ts";
import { Badge } from "../../ui/labels.tsx";
import { Card } from "../../ui/layout.tsx";
import { Await, Empty } from "../../ui/states.tsx";
import { CreateDialog, DeleteDialog, LeaveDialog, ShareDialog } from "./dialogs.tsx";
import { Some } from "./some.tsx";
import { TOKENS_REFRESH_MS } from "./tokens.tsx";
import { Warning } from "./warning.tsx";

const GLOBAL = "global";

function Grants({ namespace, mayRevoke }: { namespace: NamespaceView; mayRevoke: boolean }): ReactNode {
  const revoke = ({ principal, permission }: GrantView): Promise<unknown> =>
    act(() => call("revoke", { namespace: namespace.id, principal }), {
      done: `${principal} has no access to ${namespace.name} now.`,
      undo: () => call("grant", { namespace: namespace.id, principal, permission }),
    });
  // Someone may have both grants, of which writing comes last.
  const grants = [...new Map(namespace.grants.map((grant) => [grant.principal, grant])).values()];
  if (grants.length === 0) return null;
  return (
    <>
      <ul className="row namespaces-grants small" aria-label="Grants">
        {grants.map((grant) => (
          <li
            key={grant.principal}
            data-unused={Boolean(grant.warning)}
            title={`Granted by ${grant.grantedBy} on ${formatDate(grant.grantedAt)}`}
          >
            <span className="text">{grant.principal}</span>{" "}
            <span className="muted">{grant.warning ? `${grant.permission}, pending` : `can ${grant.permission}`}</span>
            {mayRevoke && (
              <IconButton icon={X} label={`Revoke the grant to ${grant.principal}`} onClick={() => revoke(grant)} />
            )}
          </li>
        ))}
      </ul>
      {grants.map(({ principal, warning }) => (
        <Warning key={principal} text={warning} />
      ))}
    </>
  );
}

function Row({ namespace, me }: { namespace: NamespaceView; me: WhoAmI }): ReactNode {
  const { name, owner, description, access, sealed, createdAt } = namespace;
  const [[dialog, setDialog], href] = [useState<"share" | "delete" | "leave">(), useHref()];
  const mayGovern = may(me, "manage") && access === "own";
  const props = { namespace, onClose: () => setDialog(undefined) };
  const about = description ?? (name === GLOBAL && "What holds in all your projects. It is never shared.");
  return (
    <li>
      <div className="namespaces-about">
        <div className="row">
          <Link className="memory-link text" href={href("/memories", { project: name })}>
            <strong>{name}</strong>
          </Link>
          {name === useScope().namespace && <Badge tone="teal">current</Badge>}
          {access !== "own" && <Badge tone="blue">you can {access}</Badge>}
          {sealed && (
            <Badge tone="amber" title="It cannot be shared, and no other project reads it">
              sealed
            </Badge>
          )}
        </div>
        {about && <p className="text clamp">{about}</p>}
        <p className="small muted text">
          {owner === me.principal ? "Yours" : `Owned by ${owner}`} · created {formatDate(createdAt)}
        </p>
        <Grants namespace={namespace} mayRevoke={mayGovern} />
      </div>
      <div className="row">
        {mayGovern && name !== GLOBAL && !sealed && (
          <Button icon={UserPlus} aria-label={`Share ${name}`} onClick={() => setDialog("share")}>
            Share
          </Button>
        )}
        {mayGovern && <IconButton icon={Trash2} label={`Delete ${name}`} onClick={() => setDialog("delete")} />}
        {may(me, "manage") && access !== "own" && (
          <Button aria-label={`Leave ${name}`} onClick={() => setDialog("leave")}>
            Leave
          </Button>
        )}
      </div>
      {dialog === "share" && <ShareDialog {...props} />}
      {dialog === "delete" && <DeleteDialog {...props} />}
      {dialog === "leave" && <LeaveDialog {...props} principal={me.principal} />}
    </li>
  );
}

export function NewNamespace({ me }: { me: WhoAmI }): ReactNode {
  const [namespaces, [isOpen, setOpen]] = [useRead("listNamespaces", {}).data?.namespaces, useState(false)];
  const known = new Set(namespaces?.flatMap(({ id, name, owner }) => [id, name, `~${owner}/${name}`]));
  const creatable = me.namespaces?.filter((name) => !known.has(name));
  if (!namespaces || !may(me, "manage") || creatable?.length === 0) return null;
  return (
    <>
      <Button kind="primary" icon={Plus} onClick={() => setOpen(true)}>
        New namespace
      </Button>
      {isOpen && <CreateDialog names={creatable} onClose={() => setOpen(false)} />}
    </>
  );
}

export function Namespaces({ me }: { me: WhoAmI }): ReactNode {
  const query = useRead("listNamespaces", {}, { everyMs: TOKENS_REFRESH_MS });
  return (
    <Card isFlush>
      <Await query={query}>
        {({ namespaces }) =>
          namespaces.length === 0 ? (
            <Empty title="No namespaces yet" icon={FolderOpen}>
              A project gets one with its first memory. Those that others share with you appear here too.
            </Empty>
          ) : (
            <Some label="Namespaces" items={namespaces}>
              {(namespace) => <Row key={namespace.id} namespace={namespace} me={me} />}
            </Some>
          )
        }
      </Await>
    </Card>
  );
}

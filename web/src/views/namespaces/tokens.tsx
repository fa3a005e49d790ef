import { KeyRound, Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Token, TokenView, WhoAmI } from "../../../../src/model/access.ts";
import { call } from "../../api/client.ts";
import { useRead } from "../../api/hooks.ts";
import { may, mayMakeTokens } from "../../api/rights.ts";
import { Button } from "../../ui/controls.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { Form } from "../../ui/form.tsx";
import { formatDate } from "../../ui/format.ts";
import { Age, Badge } from "../../ui/labels.tsx";
import { Card } from "../../ui/layout.tsx";
import { Await, Empty } from "../../ui/states.tsx";
import { NewTokenDialog } from "./new-token.tsx";
import { Some } from "./some.tsx";
import { Warning } from "./warning.tsx";

/** Tokens belong to no namespace, so no event is sent when one is made or revoked. */
export const TOKENS_REFRESH_MS = 15_000;

function endOf({ revokedAt, expiresAt }: Token): "revoked" | "expired" | undefined {
  if (revokedAt) return "revoked";
  return expiresAt && Date.parse(expiresAt) <= Date.now() ? "expired" : undefined;
}

const holderOf = ({ principal, agent }: Token): string =>
  agent && agent !== principal ? `${agent} for ${principal}` : principal;

function RevokeDialog({ token, me, onClose }: { token: Token; me: WhoAmI; onClose(): void }): ReactNode {
  return (
    <Dialog title="Revoke this token?" onClose={onClose}>
      <Form verb="Revoke" kind="danger" onSubmit={() => call("revokeToken", { id: token.id }).then(onClose)}>
        <p>
          The token of <strong className="text">{holderOf(token)}</strong> stops working at once, and for good.
          {token.principal === me.principal && " If you signed in with it, you are signed out."}
        </p>
      </Form>
    </Dialog>
  );
}

function Row({ token, me, names }: { token: TokenView; me: WhoAmI; names: Map<string, string> }): ReactNode {
  const { id, role, readOnly, admin, namespaces, createdAt, expiresAt, warning } = token;
  const [[isRevoking, setRevoking], end] = [useState(false), endOf(token)];
  return (
    <li>
      <div className="namespaces-about">
        <div className="row">
          <strong className={end ? "text muted" : "text"}>{holderOf(token)}</strong>
          {end && <Badge tone="red">{end}</Badge>}
          {admin && <Badge tone="amber">admin</Badge>}
          {role && <Badge tone="blue">{role}</Badge>}
          {readOnly && <Badge>read-only</Badge>}
        </div>
        {namespaces && (
          <p className="text">Only {namespaces.map((each) => names.get(each) ?? each).join(", ") || "nothing"}</p>
        )}
        <Warning text={warning} />
        <p className="small muted">
          Made <Age of={createdAt} />
          {!end && ` · ${expiresAt ? `expires ${formatDate(expiresAt)}` : "never expires"}`} · {id}
        </p>
      </div>
      {!end && may(me, "manage") && (
        <Button kind="danger" aria-label={`Revoke the token of ${holderOf(token)}`} onClick={() => setRevoking(true)}>
          Revoke
        </Button>
      )}
      {isRevoking && <RevokeDialog token={token} me={me} onClose={() => setRevoking(false)} />}
    </li>
  );
}

const workingFirst = (a: Token, b: Token): number =>
  Number(Boolean(endOf(a))) - Number(Boolean(endOf(b))) || b.createdAt.localeCompare(a.createdAt);

export function NewToken({ me }: { me: WhoAmI }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  if (!mayMakeTokens(me)) return <span className="small muted">Only an admin with full rights makes tokens.</span>;
  return (
    <>
      <Button kind="primary" icon={Plus} onClick={() => setOpen(true)}>
        New token
      </Button>
      {isOpen && <NewTokenDialog onClose={() => setOpen(false)} />}
    </>
  );
}

export function Tokens({ me }: { me: WhoAmI }): ReactNode {
  const query = useRead("listTokens", {}, { everyMs: TOKENS_REFRESH_MS });
  const names = new Map(useRead("listNamespaces", {}).data?.namespaces.map(({ id, name }) => [id, name]));
  return (
    <Card isFlush>
      <Await query={query}>
        {({ tokens }) =>
          tokens.length === 0 ? (
            <Empty title="No tokens yet" icon={KeyRound}>
              A token lets a person or an agent use this server, within the limits that you give it.
            </Empty>
          ) : (
            <Some label="Tokens" items={tokens.toSorted(workingFirst)}>
              {(token) => <Row key={token.id} token={token} me={me} names={names} />}
            </Some>
          )
        }
      </Await>
    </Card>
  );
}

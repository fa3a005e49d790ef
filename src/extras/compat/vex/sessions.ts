// A session of Vex's SDK is a transcript. Its metadata, and a message's, is a turn of its own, so that an empty session exists.
import * as z from "zod/mini";
import type { TurnPage } from "../../../model/capture.ts";
import { unless } from "../../../model/errors.ts";
import * as field from "../../../model/fields.ts";
import { newId } from "../../../model/ids.ts";
import { LIMITS } from "../../../model/limits.ts";
import { GLOBAL } from "../../../model/namespace.ts";
import type { Tenax } from "../../../operations/client.ts";
import { body, firstOf, homeOf, param, type Routes, usually } from "../request.ts";

const ROLES = ["user", "assistant", "system"] as const;
const METADATA = "metadata";
const OPENING = "opening";

type Turn = TurnPage["turns"][number];

const metadataRef = (ref: string): string => `${ref}/${METADATA}`;

function metadataTurn(ref: string, metadata: field.Metadata): { ref: string; speaker: string; content: string } {
  return { ref: metadataRef(ref), speaker: METADATA, content: JSON.stringify(metadata) };
}

function metadataIn(turn: Turn | undefined): unknown {
  try {
    return JSON.parse(turn?.content ?? "{}");
  } catch {
    // Taking a secret out of the text can take a quotation mark with it.
    return { text: turn?.content };
  }
}

async function turnsOf(tenax: Tenax, namespace: string, id: string): Promise<Turn[]> {
  const read = (session: string) =>
    firstOf(Infinity, async (range) => (await tenax.readTranscript({ namespace, session, ...range })).turns);
  // Where someone else had the name first, the caller's turns are filed under a name of their own.
  const own = `${id}@${(await tenax.whoAmI()).principal}`;
  return (Buffer.byteLength(own) <= LIMITS.nameBytes && (await unless("not_found", read(own)))) || read(id);
}

async function shown(tenax: Tenax, namespace: string, id: string): Promise<object> {
  const turns = await turnsOf(tenax, namespace, id);
  const byRef = new Map(turns.map((turn) => [turn.ref, turn]));
  const messages = turns
    .filter(({ speaker }) => speaker !== METADATA)
    .map(({ ref, speaker, content, at }) => ({
      role: ROLES.find((role) => role === speaker) ?? "user",
      content,
      timestamp: at,
      metadata: metadataIn(byRef.get(metadataRef(ref))),
    }));
  const metadata = metadataIn(byRef.get(metadataRef(OPENING)));
  return { session_id: id, messages, created_at: turns[0]?.at, updated_at: turns.at(-1)?.at, metadata };
}

export const sessionRoutes: Routes = {
  "POST /sessions": async (c, tenax) => {
    const { session_id: session, metadata } = await body(c, {
      session_id: field.name(),
      metadata: usually(field.metadata(), {}),
    });
    const namespace = await homeOf(tenax, GLOBAL);
    await tenax.ingest({ namespace, session, turns: [metadataTurn(OPENING, metadata)] });
    return c.json(await shown(tenax, namespace, session), 201);
  },

  "GET /sessions/:id": async (c, tenax) => shown(tenax, await homeOf(tenax, GLOBAL), param(c, "id")),

  "POST /sessions/:id/messages": async (c, tenax) => {
    const { role, content, metadata } = await body(c, {
      role: z.enum(ROLES),
      content: field.text(LIMITS.turnBytes),
      metadata: usually(field.metadata(), {}),
    });
    const [namespace, session, ref] = [await homeOf(tenax, GLOBAL), param(c, "id"), newId()];
    const described = Object.keys(metadata).length > 0 ? [metadataTurn(ref, metadata)] : [];
    await tenax.ingest({ namespace, session, turns: [{ ref, speaker: role, content }, ...described] });
    return c.json(await shown(tenax, namespace, session), 201);
  },
};

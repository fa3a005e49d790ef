// What the feeder of a graph database and the walks both know of it.
import type { GraphAddress } from "../../../providers/graph/address.ts";
import type { CypherGraph, Position } from "../../../providers/graph/cypher-graph.ts";
import type { Transport } from "../../../providers/graph/transport.ts";
import type { Engine } from "../../core/engine.ts";
import { openPool } from "../../core/pool.ts";

const AGE_CONNECTIONS = 3;

export interface GraphState extends Position {
  /** While the copy is being made: the ids through which it has the records. */
  copying: { memory: string; link: string } | null;
  /** When its counts last agreed with the records'. */
  countedAt: string;
}

export interface GraphDatabase {
  /** The follower's. It has no host, since servers may reach one cluster by different nodes. */
  name: string;
  open(): Promise<CypherGraph>;
}

async function transportTo({ config }: Engine, { kind, bolt }: GraphAddress): Promise<Transport> {
  if (bolt) return (await import("../../../providers/graph/bolt.ts")).boltTransport(bolt, kind === "neptune");
  const { ageTransport } = await import("../../../providers/graph/age.ts");
  return ageTransport(await openPool(config.databaseUrl as string, AGE_CONNECTIONS));
}

export function graphDatabaseOf(engine: Engine, address: GraphAddress): GraphDatabase {
  const name = `${address.kind} graph`;
  const open = (): Promise<CypherGraph> =>
    engine.client(name, async () => {
      const { CypherGraph } = await import("../../../providers/graph/cypher-graph.ts");
      return new CypherGraph(await transportTo(engine, address));
    });
  return { name, open };
}

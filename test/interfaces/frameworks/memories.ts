import { open } from "../../support/helpers.ts";
import { listeningServer } from "../../support/server.ts";

/** The two ways to a memory, which every adapter must work with. */
export const MEMORIES = [
  { way: "openMemory", memoryFor: (options = {}) => open(options) },
  {
    way: "connect",
    async memoryFor(options = {}) {
      const server = await listeningServer({}, options);
      return server.connect(await server.token("app"));
    },
  },
];

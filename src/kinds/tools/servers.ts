import pLimit from "p-limit";
import type { McpServerSettings } from "../../config/mcp-servers.ts";
import { abilitiesOf } from "../../core/abilities.ts";
import type { Outcome } from "../../core/refusal.ts";
import type { Connection } from "../../external/connect.ts";
import type { RunWithSource } from "../../runs/context.ts";
import { mayUse } from "../../runs/reading/usable-skills.ts";

/** The servers that one run may use. Each is connected when it is first needed, and for this run alone. */
export interface Servers {
  readonly all: readonly McpServerSettings[];
  /** The asker can be shown a prompt, and the run can wait for them. */
  readonly canAsk: boolean;
  connection(server: McpServerSettings): Promise<Outcome<Connection>>;
  close(): Promise<void>;
}

export function serversOf({ id, command, journal, services, terms }: RunWithSource): Servers {
  const { asker, place, job, unattended } = command;
  const canAsk = job.kind === "question" && !unattended && abilitiesOf(place).messages;
  const oneAtATime = pLimit(1);
  const opened = new Map<string, Promise<Outcome<Connection>>>();

  async function open(server: McpServerSettings): Promise<Outcome<Connection>> {
    const { connect } = await import("../../external/connect.ts");
    const connected = await connect(server, { identity: asker.email ?? asker.id, canAnswer: canAsk });
    if (connected.ok) return connected;
    const { code, message } = connected;
    services.log.warn({ runId: id, reason: message }, "An MCP server cannot be used");
    await oneAtATime(() => journal.record({ type: "server-failed", server: server.name, code, message }));
    return connected;
  }
  return {
    all: services.settings.mcpServers.filter((server) => mayUse(server, terms.rights, place)),
    canAsk,
    connection(server) {
      const connection = opened.get(server.name) ?? open(server);
      opened.set(server.name, connection);
      return connection;
    },
    async close() {
      await Promise.allSettled(
        [...opened.values()].map((opening) => opening.then((it) => (it.ok ? it.value.close() : null))),
      );
    },
  };
}

import type { CallOptions, Client, SessionClient } from "@respool/client";
import type { Agent, Place } from "./integration.ts";
import { INTEGRATIONS } from "./integrations.ts";

export interface Resumed {
  session: string;
  head: string;
  /** The agent's id for its new session. */
  id: string;
  command: string[];
}

/** Makes a native session of a session's head. What the agent then says goes on in that same session. */
export async function resume(
  { client, session, author }: { client: Client; session: SessionClient; author?: string },
  agent: Agent,
  place: Place,
  options?: CallOptions,
): Promise<Resumed> {
  const pieces: Uint8Array[] = [];
  for await (const piece of await session.export({ format: agent }, options)) pieces.push(piece);
  const { id, source, command } = await INTEGRATIONS[agent].resume(Buffer.concat(pieces).toString(), place);
  const given = "rows" in source ? { rows: { from: 0, texts: source.rows } } : source;
  const report = { agent, id, cwd: place.dir, session: session.id, author, resumes: true, ...given };
  const reply = await client.record({ ...report, event: "start" }, options);
  return { session: reply.session, head: reply.head, id, command };
}

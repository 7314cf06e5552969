import { join } from "node:path";
import { fileURLToPath } from "node:url";
import type { TestHub } from "../hub/servers/hub.ts";
import type { TestHome } from "../support/home.ts";
import { historyOf } from "./contents.ts";

export const HUBS = fileURLToPath(new URL("hubs", import.meta.url));

export const hubFolder = (format: number) => join(HUBS, `format-${format}`);

/** What a hub holds of its one session, as a daemon that joins can read it. */
export async function hubContents(hub: TestHub, reader: TestHome) {
  const { sessions } = (await hub.call<{ sessions: { id: string; size: number }[] }>("GET /v1/sessions")).json;
  const { id = "", size } = sessions[0] ?? {};
  const { invites } = (await hub.call<{ invites: { id: string }[] }>(`GET /v1/sessions/${id}/invites`)).json;
  const { token } = (await hub.call(`POST /v1/sessions/${id}/invites`, { readOnly: true })).json;
  const client = await reader.connect();
  await client.join({ url: `${hub.url}/v1/invite?token=${token}`, dir: reader.folder() });
  const { ops, points } = await historyOf(client.session(id, { branch: "main" }));
  return { id, size, invites: invites.map(({ id }) => id), ops, points };
}

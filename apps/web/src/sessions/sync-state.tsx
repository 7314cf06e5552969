import type { StatusReply } from "@respool/client/browser";
import type { ReactNode } from "react";
import { counted, escaped } from "../words.ts";

/** How a session stands with its peers. */
export function SyncState({ status }: { status: Pick<StatusReply, "shared" | "paused" | "peers"> }): ReactNode {
  const [tone, text] = describe(status);
  const peers = status.peers.map(({ name, state, problem }) => escaped(`${name}: ${problem ?? state}`));
  return (
    <span className={`sync ${tone}`} title={[status.paused ?? [], peers].flat().join("\n")}>
      {text}
    </span>
  );
}

function describe({ shared, paused, peers }: Pick<StatusReply, "shared" | "paused" | "peers">): [string, string] {
  if (!shared) return ["idle", "Not shared"];
  if (paused !== null) return ["warn", "Sync paused"];
  if (peers.length === 0) return ["idle", "Shared, no peers yet"];
  const connected = peers.filter(({ state }) => state === "connected");
  if (connected.length < peers.length)
    return ["warn", `${connected.length} of ${counted(peers.length, "peer")} online`];
  const verb = connected.some(({ lacks }) => lacks) ? "Syncing" : "In sync";
  return ["good", `${verb} with ${counted(peers.length, "peer")}`];
}

import type { AutomergeThread } from "./automerge-thread.ts";
import type { Peer } from "./peer.ts";

/** Sends a live peer the sync message that it is owed, if any. `open` loads the document, and gives its key on the thread. */
export async function offer(
  thread: AutomergeThread,
  id: string,
  peer: Peer,
  open: () => Promise<string>,
): Promise<void> {
  if (peer.state !== "live") return;
  const { syncs, readOnly } = peer;
  const owed = await thread.call("generate", await open(), { state: syncs.get(id), readOnly });
  // The exchange may have been paused, or begun again, meanwhile.
  if (peer.state !== "live" || peer.syncs !== syncs) return;
  syncs.set(id, owed.state);
  for (const data of owed.messages) peer.link.send({ type: owed.isEmpty ? "request" : "sync", documentId: id, data });
}

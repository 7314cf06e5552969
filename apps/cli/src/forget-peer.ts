import { type PeerStatus, RespoolError } from "@respool/client";
import type { Outcome } from "./command.ts";
import type { Invocation } from "./invocation.ts";
import { bold, dim, joined, line } from "./terminal/text.ts";
import { PRIVATE_AGAIN } from "./views/invites.ts";
import { shortName } from "./views/words.ts";

const MAY_RETURN = "It connects here, and can again until its invite ends: see `respool share --list` and `--revoke`.";

/** Forgets the peer with this id or name. */
export async function forgetPeer(cli: Invocation, given: string): Promise<Outcome> {
  const status = await cli.withSession((session, options) => session.status(options));
  cli.pin(status.session);
  const peer = peerCalled(status.peers, given);
  // The daemon refuses what names no peer.
  const reply = await cli.withSession((session, options) => session.forgetPeer(peer?.id ?? given, options));
  const done = line`Forgot ${bold(shortName(peer?.name ?? given))}.`;
  const note = reply.shared && peer?.url === null ? [dim(MAY_RETURN)] : [];
  return { reply, lines: [joined([done, !reply.shared && PRIVATE_AGAIN], " "), ...note] };
}

/** An id comes before a name, since a peer chooses its own name. */
function peerCalled(peers: readonly PeerStatus[], given: string): PeerStatus | undefined {
  const exact = peers.find(({ id }) => id === given);
  const named = peers.filter(({ id, name }) => id !== null && name === given);
  if (exact || named.length < 2) return exact ?? named[0];
  const hint = `Run \`respool sync --forget\` with one of their ids: ${named.map(({ id }) => id).join(", ")}.`;
  throw new RespoolError("BAD_REQUEST", `${named.length} peers are called ${given}.`, hint);
}

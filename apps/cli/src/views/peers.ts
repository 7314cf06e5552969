import type { PeerStatus, StatusReply } from "@respool/client";
import { indented, table } from "../terminal/layout.ts";
import { bold, dim, green, joined, line, red, type Text, yellow } from "../terminal/text.ts";
import { section } from "./section.ts";
import { ago } from "./time.ts";
import { counted, shortName } from "./words.ts";

const STATES: Record<PeerStatus["state"], Text> = {
  connected: green("connected"),
  paused: yellow("paused"),
  offline: red("offline"),
};

/** What `status` says of sharing: a pause, the peers, and what they did wrong. Of a private session, only the last. */
export function sharingLines({ shared, paused, peers, reports }: StatusReply): Text[] {
  const pause = [
    line`${bold(yellow("Sync is off:"))} ${paused ?? ""}.`,
    dim("  Nothing is sent or received until `respool sync`, which sends the folder as it then is."),
  ];
  return [
    ...(paused ? ["", ...pause] : []),
    ...(shared && peers.length === 0
      ? ["", "Shared, with no peer yet. `respool share --list` shows the invites."]
      : []),
    ...section("Peers", peerLines(peers, paused !== null)),
    ...section(
      "Reports",
      table(reports.map(({ peer, message, time }) => [dim(ago(time)), line`${shortName(peer)}: ${message}`])),
      "what peers did that was refused or ignored",
    ),
  ];
}

function peerLines(peers: readonly PeerStatus[], isPaused: boolean): Text[] {
  // During our own pause every peer counts as offline, which says nothing about it.
  const state = (peer: PeerStatus): Text => (isPaused ? dim("not syncing") : STATES[peer.state]);
  const rows = table(peers.map((peer) => [bold(shortName(peer.name)), state(peer), lacksText(peer)]));
  return peers.flatMap((peer, at) => [rows[at] ?? "", ...indented(detailLines(peer))]);
}

function lacksText({ lacks, state, seen }: PeerStatus): Text {
  if (lacks === null) return dim("a stock Automerge client");
  const heard = state !== "connected" && seen !== null && dim(`last heard ${ago(seen)}`);
  return joined([lacks === 0 ? "lacks nothing" : yellow(`lacks ${counted(lacks, "op")}`), heard], ", ");
}

function detailLines({ id, url, readOnly, problem }: PeerStatus): Text[] {
  const access = readOnly && (url ? "which this folder may only read" : "and may only read");
  const route = joined([id && `id ${id}`, url ? `at ${url}` : "connects here", access], ", ");
  return [dim(route), ...(problem ? [line`cannot be reached: ${problem}`] : [])];
}

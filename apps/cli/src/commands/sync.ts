import type { SyncReply } from "@respool/client";
import { Option } from "commander";
import type { Definition } from "../command.ts";
import { forgetPeer } from "../forget-peer.ts";
import { askingWhichSession } from "../moves/questions.ts";
import { bold, joined, line, type Text } from "../terminal/text.ts";
import { conflictLines } from "../views/conflicts.ts";
import { heldWarnings } from "../views/held.ts";
import { skippedWarnings } from "../views/paths.ts";
import { opId, shortName } from "../views/words.ts";

export const definition: Definition<[], { pause?: boolean; forget?: string }> = {
  summary: "Exchange work with peers now, or go offline",
  description:
    "Captures, exchanges ops and files with each peer that can be reached, applies them, and stays connected. It " +
    "ends a pause.\n\n" +
    "It exits 0 only once each connected daemon holds everything, also if that leaves conflicts. It warns of a peer " +
    "that is offline or paused, and exits 1 if this folder joined a peer and can reach none.",
  options: [
    new Option("--pause", "work offline until the next sync"),
    new Option("--forget <peer>", "stop connecting to a peer, given by its name or id in `status`").conflicts("pause"),
  ],
  examples: [
    ["respool sync", "before you close the laptop"],
    ["respool sync --pause", "keep your changes here, and theirs out, for now"],
    ["respool sync --forget agent@build-box", "leave a session that you joined"],
  ],
  async run(cli, _, { pause, forget }) {
    if (forget !== undefined) return forgetPeer(cli, forget);
    const reply = await askingWhichSession(cli, () =>
      cli.withSession((session, options) => session.sync({ pause }, options)),
    );
    await cli.warn(...skippedWarnings(reply.skipped ?? []), ...heldWarnings(reply.held), ...reply.warnings);
    return { reply, lines: [heading(reply, pause), ...conflictLines(reply.conflicts)] };
  },
};

function heading({ head, paused, peers }: SyncReply, askedToPause?: boolean): Text {
  if (paused) return line`Paused at ${opId(head)}. Nothing is sent or received until \`respool sync\`.`;
  if (askedToPause) return "There is nothing to pause.";
  // A stock client never says what it holds.
  const names = peers.filter(({ id, state }) => id !== null && state === "connected").map(({ name }) => name);
  if (names.length === 0) return line`Captured, at ${opId(head)}. No other daemon is connected to sync with.`;
  return line`Synced with ${joined(names.map(shortName).map(bold), ", ")}, at ${opId(head)}.`;
}

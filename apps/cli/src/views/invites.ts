import type { InvitesReply, ShareReply } from "@respool/client";
import { shellLine } from "@respool/model/shell-line";
import { table } from "../terminal/layout.ts";
import { cyan, dim, line, type Text } from "../terminal/text.ts";
import { sessionName } from "./sessions.ts";
import { ago } from "./time.ts";

const READS = "Whoever holds this URL can read all of the session: its chat, its files and their history.";
const CANNOT_WRITE = "They cannot change it.";
const WRITES = "They can also change it, and so the files that you run here: trust them as you would a committer.";

/** How a removal ends, when it took the session's last invite or peer. */
export const PRIVATE_AGAIN = "The session is private again.";

/** A new invite: how to use it, what it allows, and how to end it. */
export function inviteLines({ session, id, readOnly, url }: ShareReply): Text[] {
  return [
    line`Made ${accessName(readOnly)} invite ${id} to session ${sessionName(session)}. To join, run:`,
    "",
    cyan(`  ${shellLine(["respool", "join", url])} <dir>`),
    "",
    READS,
    readOnly ? CANNOT_WRITE : WRITES,
    dim(`The URL is shown only now. To end the invite, run \`respool share --revoke ${id}\`.`),
  ];
}

export function inviteListLines({ invites }: InvitesReply): Text[] {
  if (invites.length === 0) return ["No invites. Make one with `respool share`."];
  return table(invites.map(({ id, readOnly, created }) => [id, accessName(readOnly), dim(`made ${ago(created)}`)]));
}

function accessName(readOnly: boolean): string {
  return readOnly ? "read-only" : "read-write";
}

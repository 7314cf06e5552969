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
export function inviteLines({ session, id, readOnly, url, expires }: ShareReply, via?: string): Text[] {
  const revoke = shareLine(via, "--revoke", id);
  return [
    line`Made ${accessName(readOnly)} invite ${id} to session ${sessionName(session)}. To join, run:`,
    "",
    cyan(`  ${shellLine(["respool", "join", url])} <dir>`),
    "",
    READS,
    readOnly ? CANNOT_WRITE : WRITES,
    ...(via ? [`The hub has the session, so the invite works while this machine is off${until(expires)}.`] : []),
    dim(`The URL is shown only now. To end the invite, run \`${revoke}\`.`),
  ];
}

export function inviteListLines({ invites }: InvitesReply, via?: string): Text[] {
  if (invites.length === 0) return [`No invites. Make one with \`${shareLine(via)}\`.`];
  return table(
    invites.map(({ id, readOnly, created, expires, label }) => [
      id,
      accessName(readOnly),
      dim(`made ${ago(created)}${label ? ` for ${label}` : ""}${until(expires)}`),
    ]),
  );
}

function shareLine(via: string | undefined, ...rest: string[]): string {
  return shellLine(["respool", "share", ...(via ? ["--via", via] : []), ...rest]);
}

function until(expires: number | null | undefined): string {
  return expires ? `, until ${new Date(expires).toISOString().slice(0, 16).replace("T", " ")} UTC` : "";
}

function accessName(readOnly: boolean): string {
  return readOnly ? "read-only" : "read-write";
}

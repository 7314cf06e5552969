import type { StatusReply } from "@respool/client";
import type { Definition } from "../command.ts";
import { bold, dim, green, line, type Text } from "../terminal/text.ts";
import { conflictLines } from "../views/conflicts.ts";
import { heldLines } from "../views/held.ts";
import { changedPath } from "../views/paths.ts";
import { sharingLines } from "../views/peers.ts";
import { section } from "../views/section.ts";
import { sessionName } from "../views/sessions.ts";
import { counted, opId, short } from "../views/words.ts";

export const definition: Definition = {
  summary: "Show where this checkout stands",
  description:
    "Shows the session, its branch and head, the changes that the next capture would record, conflicts, and the " +
    "paths that are skipped. Of a shared session, it also shows each peer and what it lacks, why sync is paused, " +
    "and what peers did that was refused.",
  examples: [
    ["respool status", "this folder's most recently active session"],
    ["respool -C ../shop status --json", "another folder's, for a program"],
  ],
  async run(cli) {
    const reply = await cli.withSession((session, options) => session.status(options));
    await cli.warn(...reply.warnings);
    return { reply, lines: statusLines(reply) };
  },
};

function* statusLines(status: StatusReply): Generator<Text> {
  const { session, dir, changed, conflicts, skipped, noisy, leases } = status;
  yield line`Session ${sessionName(session, status.name)}${dir ? ` in ${dir}` : ", with no checkout"}`;
  yield line`On branch ${green(status.branch)} at ${opId(status.head)}, with ${counted(status.messages, "message")}`;
  yield* section(
    "Running a tool",
    leases.map((lease) => [lease.author, lease.session === session ? "" : dim(` (session ${short(lease.session)})`)]),
  );
  yield* sharingLines(status);
  yield* heldLines(status.held);
  yield* conflictLines(conflicts, Number.POSITIVE_INFINITY);
  yield* section("Not captured yet", changed.map(changedPath), "`respool checkpoint` records them");
  yield* section(
    "Skipped",
    skipped.flatMap(({ path, reason, hint }) => [line`${path}: ${reason}`, ...(hint ? [dim(`  ${hint}`)] : [])]),
    "never captured, overwritten or removed",
  );
  yield* section(
    "Changing all the time",
    noisy.map(({ path, rule }) => line`${path}: add ${bold(rule)} to .respoolignore to leave it out`),
  );
  yield* section(
    "Secrets replaced by placeholders",
    status.secrets.map(({ kind, count }) => line`${kind}: ${count}`),
    "their values stay in this home",
  );
  if (dir && changed.length === 0) yield* ["", "No changes since the last capture."];
}

import { RespoolError, type RewindBody } from "@respool/client";
import type { Invocation } from "../invocation.ts";
import { requireYes } from "../terminal/prompts.ts";
import { line } from "../terminal/text.ts";
import { moveLines, partName } from "../views/move.ts";
import { opLines } from "../views/op.ts";
import { opId } from "../views/words.ts";
import { Picker } from "./picker.ts";
import { previewRewind } from "./preview.ts";
import { askAboutOthers, pinForMoves } from "./questions.ts";
import { Targets } from "./targets.ts";

/** The picker has shown more of them, and the result lists them again. */
const PATHS_TO_CONFIRM = 4;

/** Lets a person pick a point and confirm. Gives the rewind to send, which is refused if the head moves first. */
export async function pickRewind(cli: Invocation, wanted: Omit<RewindBody, "to">): Promise<RewindBody> {
  await pinForMoves(cli);
  const session = cli.sessionOn(await cli.client());

  const targets = new Targets(session);
  await cli.cancellable(targets.load(1));
  if (targets.ops.length === 0) {
    throw new RespoolError("UNKNOWN_REF", "This session has no point to go back to.", "Run `respool log --all`.");
  }
  const { op, ...mode } = await new Picker(session, targets, wanted).pick(cli.err);
  const body = { ...wanted, ...mode, to: op.id };
  await cli.err.print(opLines([op], cli.err.width));
  if (body.dryRun) return body;

  // The picker's preview may be old by now.
  const { head } = await cli.withSession((_, options) => session.log({ limit: 1 }, options));
  const { move, caution, code } = await cli.withSession((_, options) => previewRewind(session, body, options));
  const heading = line`Would rewind ${partName(body.only)} to ${body.before ? "just before " : ""}${opId(op.id)}`;
  await cli.err.print(moveLines(heading, move, { most: PATHS_TO_CONFIRM }));
  if (caution) await cli.warn(caution);
  if (code) return { ...body, ifHead: head, others: await askAboutOthers(cli, code) };
  await requireYes(cli, "Rewind?", true);
  return { ...body, ifHead: head };
}

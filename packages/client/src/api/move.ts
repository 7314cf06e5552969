import { nameSchema, partSchema } from "@respool/model";
import { z } from "zod";
import {
  author,
  changedPath,
  chatLines,
  conflictedPath,
  hostPath,
  opId,
  ref,
  skippedPath,
  WITH_SECRETS,
  where,
} from "./common.ts";

const ifHead = opId.optional().describe("Refuse with 409 unless this is the head.");

export const rewindBody = z.strictObject({
  ...where,
  to: ref,
  before: z.boolean().optional().describe("Go to just before that op."),
  only: partSchema.optional(),
  dryRun: z.boolean().optional(),
  others: z
    .enum(["exact", "keep"])
    .optional()
    .describe(
      "Either confirms a rewind that `OTHERS_WORK` or `GIT_MOVED` stopped. `keep` takes back only this author's work.",
    ),
  ifHead,
  author,
});

const moved = {
  changed: z.array(changedPath),
  messages: z.object({ added: z.int(), removed: z.int() }),
  skipped: z.array(skippedPath).describe("Paths that differ but were left alone."),
  warnings: z.array(z.string()),
};
export const rewindReply = z.object({
  op: opId.nullable().describe("Null after a dry run."),
  to: opId,
  authors: z.array(z.string()).describe("Whose work it takes back."),
  conflicts: z.array(conflictedPath),
  chat: chatLines.optional().describe("After a dry run, the messages that would come and go."),
  ...moved,
});

export const revertBody = z
  .strictObject({
    ...where,
    range: ref
      .optional()
      .describe("`A..B`; or a message, for its whole turn; or one op that changed files; or a merge."),
    by: nameSchema.optional().describe("Every change by this author."),
    dryRun: z.boolean().optional(),
    ifHead,
    author,
  })
  .refine(({ range, by }) => (range === undefined) !== (by === undefined), "give either `range` or `by`");
export const revertReply = z.object({
  op: opId.describe("The head, after a dry run or if there was nothing to do."),
  reverts: z.array(opId).describe("The ops whose changes it takes back, newest first."),
  conflicts: z.array(conflictedPath),
  ...moved,
});

export const undoBody = z.strictObject({
  ...where,
  inverts: opId.optional().describe("Refuse with 409 unless this is the op that would be inverted."),
  ifHead,
  author,
});
export const undoReply = z.object({ op: opId, inverts: opId, conflicts: z.array(conflictedPath), ...moved });

export const materializeBody = z.strictObject({
  ...where,
  at: ref,
  dir: hostPath.describe("A new or empty folder."),
  context: hostPath.optional().describe("A new file for the conversation, as JSON."),
  secrets: z.boolean().optional().describe(WITH_SECRETS),
});
export const materializeReply = z.object({
  op: opId,
  dir: z.string(),
  files: z.int(),
  context: z.string().nullable(),
  skipped: z.array(skippedPath).describe("The files that were left out, being withheld or purged."),
});

export type RewindBody = z.input<typeof rewindBody>;
export type RewindReply = z.infer<typeof rewindReply>;
export type RevertBody = z.input<typeof revertBody>;
export type RevertReply = z.infer<typeof revertReply>;
export type UndoBody = z.input<typeof undoBody>;
export type UndoReply = z.infer<typeof undoReply>;
export type MaterializeBody = z.input<typeof materializeBody>;
export type MaterializeReply = z.infer<typeof materializeReply>;

import { nameSchema } from "@respool/model";
import { z } from "zod";
import { author, changedPath, conflictedPath, opId, ref, where } from "./common.ts";
import { diffReply, opSummary } from "./read.ts";

const source = nameSchema.describe("The branch that has the work.");
const word = z.string().refine((text) => !text.includes("\0"), "must not hold a NUL character");
const command = z
  .array(word)
  .refine(([program]) => !!program, "must name a program")
  .describe("The program and its arguments. No shell reads them.");
const timeout = z.number().positive().max(86_400).describe("Seconds for each run.");
const link = z.array(z.string()).describe("Ignored paths that the command needs, besides dependency folders.");

export const reviewBody = z.strictObject({
  ...where,
  source,
  stat: z.boolean().optional().describe("Only count; leave `diff` empty."),
  rerun: z.boolean().optional().describe("Run the guards even if they have a result for this tree."),
  author,
});
export const reviewReply = diffReply.pick({ diff: true, files: true }).extend({
  branch: z.string(),
  into: z.string(),
  head: opId,
  authors: z.array(z.string()).describe("Who cannot approve it."),
  prompts: z.array(z.object({ op: opId, author: z.string(), text: z.string() })),
  guards: z.array(z.object({ name: z.string(), ok: z.boolean(), ending: z.string(), output: z.string() })),
  conflicts: z.array(conflictedPath).describe("Those that the merge would leave."),
  approval: z.object({
    required: z.boolean(),
    by: z.array(z.string()),
    voided: z.boolean().describe("An earlier head was approved, and this one is not."),
  }),
});

export const approveBody = z.strictObject({
  ...where,
  source,
  head: ref.optional().describe("Refuse with 409 if the branch has work after this."),
  author,
});
export const approveReply = z.object({ op: opId, branch: z.string(), head: opId });

export const discardBody = z.strictObject({
  ...where,
  source,
  force: z.boolean().optional().describe("Also delete its worktree's ignored files."),
  author,
});
export const discardReply = approveReply.extend({
  removed: z.array(z.string()).describe("The folders of its worktrees."),
  warnings: z.array(z.string()),
});

export const protectBody = z.strictObject({ ...where, target: nameSchema, off: z.boolean().optional(), author });
export const protectReply = z.object({ op: opId, branch: z.string(), protected: z.boolean() });

export const guard = z.object({
  name: nameSchema,
  command,
  path: word.describe("The PATH that it runs with. Defaults to the daemon's."),
  timeout,
  onCheckpoint: z.boolean().describe("It also runs for labelled checkpoints."),
  link,
});
export const guardBody = z.strictObject({ ...where, ...guard.partial().shape, name: nameSchema, command });
export const guardsReply = z.object({ guards: z.array(guard) });

export const bisectBody = z.strictObject({
  ...where,
  good: ref,
  bad: ref.optional().describe("Defaults to `HEAD`."),
  command,
  env: z.record(word, word).optional().describe("The command's whole environment. Defaults to the daemon's."),
  timeout: timeout.optional(),
  link: link.optional(),
});
export const bisectReply = z.object({
  op: opId.nullable().describe("The first bad change. Null if skips leave the answer open."),
  prompt: opId.nullable(),
  promptText: z.string().nullable().describe("The start of that prompt."),
  changed: z.array(changedPath),
  candidates: z.array(opSummary).describe("The changes that may be the first bad one, oldest first."),
  runs: z.int(),
  output: z.string().describe("What the command printed at the earliest point known to be bad."),
  warnings: z.array(z.string()),
});

export type ReviewBody = z.input<typeof reviewBody>;
export type ReviewReply = z.infer<typeof reviewReply>;
export type ApproveBody = z.input<typeof approveBody>;
export type ApproveReply = z.infer<typeof approveReply>;
export type DiscardBody = z.input<typeof discardBody>;
export type DiscardReply = z.infer<typeof discardReply>;
export type ProtectBody = z.input<typeof protectBody>;
export type ProtectReply = z.infer<typeof protectReply>;
export type Guard = z.infer<typeof guard>;
export type GuardBody = z.input<typeof guardBody>;
export type GuardsReply = z.infer<typeof guardsReply>;
export type BisectBody = z.input<typeof bisectBody>;
export type BisectReply = z.infer<typeof bisectReply>;

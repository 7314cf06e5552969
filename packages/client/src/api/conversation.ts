import { nameSchema, outcomeSchema, partSchema, roleSchema } from "@respool/model";
import { z } from "zod";
import { author, changedPath, conflictedPath, count, opId, ref, skippedPath, where } from "./common.ts";

const ifHead = opId.optional().describe("Refuse with 409 unless this is the head.");
const range = ref.describe("`A..B` is the messages after A, up to and including B. One ref is one message.");
const words = z.string().regex(/\S/, "must not be empty");
const messages = z.object({ added: z.int(), removed: z.int() });
const warnings = z.array(z.string());
const moved = {
  changed: z.array(changedPath),
  messages,
  skipped: z.array(skippedPath),
  conflicts: z.array(conflictedPath),
};

export const branchBody = z.strictObject({
  ...where,
  name: nameSchema,
  from: ref.optional().describe("Defaults to the present."),
  author,
});
export const branchReply = z.object({ op: opId, name: z.string() });
export const branchesReply = z.object({
  branches: z.array(
    z.object({
      name: z.string(),
      head: opId,
      current: z.boolean(),
      messages: z.int(),
      checkouts: z.array(z.string()),
      protected: z.boolean().optional(),
    }),
  ),
});
export const deleteBranchQuery = z.strictObject({ ...where, author });
export const deleteBranchReply = branchReply.extend({
  was: opId.describe("Its point, from which it can be made again."),
});

export const switchBody = z.strictObject({ ...where, to: nameSchema.describe("A branch."), author });
export const switchReply = z.object({ head: opId, branch: z.string(), ...moved });

export const mergeBody = z.strictObject({
  ...where,
  from: ref.describe("The branch, or any point, to bring in."),
  head: ref.optional().describe("Refuse with 409 if `from` has work after this."),
  summary: words.optional().describe("One message to take the place of its messages."),
  squash: z.boolean().optional().describe("Without `summary`, have one written: by the summariser, or as a digest."),
  only: partSchema.optional(),
  ifHead,
  author,
});
export const rebaseBody = z
  .strictObject({
    ...where,
    onto: ref.optional().describe("Replay this branch's own messages after that point."),
    plan: z.string().optional().describe("Rewrite the end of the conversation by this plan."),
    from: ref.optional().describe("With a plan: it covers the messages after this."),
    ifHead,
    author,
  })
  .refine(
    ({ onto, plan, from }) => (onto === undefined ? plan !== undefined : plan === undefined && from === undefined),
    "give either `onto` or `plan`",
  );
export const pickBody = z.strictObject({ ...where, range, ifHead, author });
export const rewriteReply = z.object({
  op: opId.describe("The head, if there was nothing to do."),
  ...moved,
  warnings,
});

export const planQuery = z.strictObject({ ...where, from: ref.describe("The plan covers the messages after this.") });
export const planReply = z.object({ plan: z.string(), head: opId, warnings });

const tokens = z.object({ before: z.int(), after: z.int() }).describe("Estimates for the whole conversation.");
export const dropBody = pickBody;
export const dropReply = z.object({ op: opId, messages, tokens, warnings });

export const compactBody = z.strictObject({
  ...where,
  range: range.optional(),
  to: z
    .int()
    .min(1)
    .optional()
    .describe("In place of a range: choose the ranges that bring the conversation down to this many tokens."),
  summary: words.optional().describe("Defaults to what the home's summariser gives, or to a digest."),
  dryRun: z.boolean().optional().describe("Change nothing, and ask no summariser: the summaries shown are digests."),
  ifHead,
  author,
});
export const compactReply = dropReply.extend({
  op: opId.nullable().describe("Null after a dry run."),
  ranges: z.array(
    z.object({
      first: opId,
      last: opId,
      messages: z.int(),
      tokens: z.int(),
      reason: z.string().optional(),
      summary: z.string(),
    }),
  ),
});

export const pinBody = z.strictObject({ ...where, ref, author });
export const pinReply = z.object({ op: opId, message: opId });

export const statsQuery = z.strictObject({
  ...where,
  at: ref.optional(),
  last: count(1, 1e9).describe("Count only the newest n messages."),
});
export const statsReply = z.object({
  at: opId,
  tokens: z.int(),
  earlier: z.int().optional().describe("About how many older messages `last` left out."),
  kinds: z.array(z.object({ name: z.string(), tokens: z.int() })).describe("Largest first."),
  messages: z.array(
    z.object({ op: opId, role: roleSchema, turn: z.int(), tokens: z.int(), pinned: z.boolean(), preview: z.string() }),
  ),
});

export const task = z.object({
  id: opId.describe("The op that started it."),
  name: z.string(),
  branch: z.string(),
  parent: z.string().describe("The branch that gets its result."),
  author: z.string(),
  started: z.number(),
  state: z.enum(["running", ...outcomeSchema.options]),
  result: opId.nullable().describe("The op that holds its result."),
  delivered: z
    .boolean()
    .describe("Whether the result has reached the parent. It waits while a tool call is open there."),
});
export const startTaskBody = z.strictObject({
  ...where,
  name: nameSchema
    .refine((name) => name.length <= 190, "too long")
    .optional()
    .describe("Its branch is `task/<name>`. Defaults to a number."),
  prompt: words.optional().describe("A first user message on its branch."),
  author,
});
export const finishTaskBody = z.strictObject({
  ...where,
  outcome: outcomeSchema.optional(),
  result: words.optional().describe("Defaults to the last reply on its branch."),
  author,
});
export const taskReply = task.extend({ op: opId });
export const tasksReply = z.object({ tasks: z.array(task) });

export type BranchBody = z.input<typeof branchBody>;
export type BranchReply = z.infer<typeof branchReply>;
export type BranchesReply = z.infer<typeof branchesReply>;
export type DeleteBranchReply = z.infer<typeof deleteBranchReply>;
export type SwitchBody = z.input<typeof switchBody>;
export type SwitchReply = z.infer<typeof switchReply>;
export type MergeBody = z.input<typeof mergeBody>;
export type RebaseBody = z.input<typeof rebaseBody>;
export type PickBody = z.input<typeof pickBody>;
export type RewriteReply = z.infer<typeof rewriteReply>;
export type PlanQuery = z.infer<typeof planQuery>;
export type PlanReply = z.infer<typeof planReply>;
export type DropBody = z.input<typeof dropBody>;
export type DropReply = z.infer<typeof dropReply>;
export type CompactBody = z.input<typeof compactBody>;
export type CompactReply = z.infer<typeof compactReply>;
export type PinBody = z.input<typeof pinBody>;
export type PinReply = z.infer<typeof pinReply>;
export type StatsQuery = z.infer<typeof statsQuery>;
export type StatsReply = z.infer<typeof statsReply>;
export type Task = z.infer<typeof task>;
export type StartTaskBody = z.input<typeof startTaskBody>;
export type FinishTaskBody = z.input<typeof finishTaskBody>;
export type TaskReply = z.infer<typeof taskReply>;
export type TasksReply = z.infer<typeof tasksReply>;

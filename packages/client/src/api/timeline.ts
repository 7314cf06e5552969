import { hashSchema } from "@respool/model";
import { z } from "zod";
import { count, opId, ref, where } from "./common.ts";
import { opSummary } from "./read.ts";

const RANK = "An op's rank counts from 0, in the order in which this home learnt of the session's ops.";

export const timelineOp = opSummary.extend({
  rewound: z
    .enum(["all", "chat", "files"])
    .optional()
    .describe("It no longer counts on its branch: all was taken back there, or just the part that it belongs to."),
  undone: z.literal(true).optional(),
  calls: z
    .array(z.object({ id: z.string(), name: z.string(), subject: z.string().describe("Such as its command or path.") }))
    .optional(),
  results: z.array(z.string()).optional().describe("The ids of the calls that it answers."),
  words: z.string().optional().describe("With `calls` or `results`, `preview` has those, and this has the rest."),
});

export const timelineQuery = z.strictObject({
  ...where,
  start: count(0, 1e12).describe(`The rank of the first op. By default, the newest are given. ${RANK}`),
  limit: count(1, 2000),
});
export const timelineReply = z.object({
  total: z.int().describe("How many ops the session has."),
  start: z.int(),
  ops: z.array(timelineOp).describe("Oldest first."),
  joins: z.array(timelineOp).describe("After the newest op: the joins that are a branch's point, and in no log yet."),
});

export const pointQuery = z
  .strictObject({ ...where, at: ref.optional(), rank: count(0, 1e12).describe(RANK) })
  .refine(({ at, rank }) => at === undefined || rank === undefined, "give either `at` or `rank`");
export const pointReply = z.object({
  op: timelineOp.omit({ rewound: true, undone: true }),
  rank: z.int().nullable().describe("Null for a join that is in no log yet."),
  tree: hashSchema,
  messages: z.int().describe("How many entries its conversation has."),
  prompt: opId.nullable().describe("The user message that began its turn."),
  before: opId.nullable().describe("The point before the file changes that came with this op, if any did."),
});

export type TimelineOp = z.infer<typeof timelineOp>;
export type TimelineQuery = z.infer<typeof timelineQuery>;
export type TimelineReply = z.infer<typeof timelineReply>;
export type PointQuery = z.infer<typeof pointQuery>;
export type PointReply = z.infer<typeof pointReply>;

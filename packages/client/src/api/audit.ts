import { nameSchema } from "@respool/model";
import { z } from "zod";
import { author, count, opId, ref, treePath, where } from "./common.ts";

export const blameQuery = z.strictObject({
  ...where,
  path: treePath,
  at: ref.optional().describe("Defaults to the file as it is now."),
});
export const blameReply = z.object({
  path: z.string(),
  at: opId,
  lines: z.array(
    z.object({
      line: z.int().describe("Counts from 1."),
      op: opId.nullable().describe("The change that first wrote the line. Null if it is not captured yet."),
      author: z.string().nullable(),
      prompt: opId.nullable().describe("The user message that began the turn. Null unless `origin` is `turn`."),
      origin: z.enum(["turn", "unprompted", "outside", "session", "start", "merge", "uncaptured"]),
      text: z.string(),
    }),
  ),
  prompts: z.record(z.string(), z.string()).describe("The start of each prompt, by its op."),
  warnings: z.array(z.string()).optional(),
});

export const briefQuery = z.strictObject({
  ...where,
  since: ref.optional().describe("Only what is new since that point. Defaults to the session's start."),
  budget: count(1, 1_000_000).describe("The most tokens that `text` may take. Defaults to 1,000."),
  author: nameSchema.optional().describe("Whom it is for. Everyone else's work is listed as others'."),
});
export const briefReply = z.object({
  text: z.string().describe("Empty if there is nothing to tell, or nothing fits."),
  tokens: z.int().describe("An estimate."),
  omitted: z.int().describe("How many items the budget left out."),
  head: opId,
});

export const gitExportBody = z.strictObject({
  ...where,
  name: nameSchema.describe("The new git branch."),
  at: ref.optional().describe("Defaults to the present, which is captured first."),
  squash: z.boolean().optional().describe("One commit for all turns."),
  author,
});
export const gitExportReply = z.object({
  branch: z.string().describe("The new git branch."),
  op: opId,
  dir: z.string().describe("The checkout whose repository has it."),
  base: z.string().nullable().describe("The commit at which the session began, if there was one."),
  commit: z.string().describe("The branch's last commit."),
  commits: z.array(z.object({ commit: z.string(), subject: z.string(), prompt: opId.nullable() })),
  warnings: z.array(z.string()),
});

export type BlameQuery = z.infer<typeof blameQuery>;
export type BlameReply = z.infer<typeof blameReply>;
export type BriefQuery = z.infer<typeof briefQuery>;
export type BriefReply = z.infer<typeof briefReply>;
export type GitExportBody = z.input<typeof gitExportBody>;
export type GitExportReply = z.infer<typeof gitExportReply>;

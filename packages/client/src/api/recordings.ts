import { nameSchema } from "@respool/model";
import { z } from "zod";
import { count, hostPath, opId } from "./common.ts";
import { agent } from "./transcripts.ts";

const call = z.strictObject({
  id: z.string().optional().describe("As in the transcript. Without it, calls of one tool are paired in order."),
  name: z.string(),
});

export const recordBody = z.strictObject({
  agent,
  id: nameSchema.describe("The agent's own id for the conversation."),
  subagent: nameSchema.optional().describe("The report is of this subagent of that conversation."),
  cwd: hostPath,
  event: z
    .enum(["start", "prompt", "before", "after", "end", "rows"])
    .describe(
      "The conversation opens; the user has spoken; a tool is about to run; it has run; the turn is over. " +
        "Each of those captures the folder. `rows` only brings news of the transcript.",
    ),
  call: call.optional().describe("The tool, with `before` and `after`."),
  transcript: hostPath.optional().describe("The agent's session file, which is read as it grows."),
  rows: z
    .strictObject({ from: z.int().min(0), texts: z.array(z.string()) })
    .optional()
    .describe(
      "In place of a file: its rows as JSON texts, after the first `from`. Rows from 0 replace all earlier ones.",
    ),
  at: z
    .string()
    .nullable()
    .optional()
    .describe("The agent now goes on from this row, or from the start, and has itself moved the session to match."),
  tell: z
    .enum(["all", "files"])
    .optional()
    .describe("Asks for a `notice`. `files` is for an agent that takes its context from the log."),
  session: z.string().optional().describe("The session for a new conversation. Defaults to one of its own."),
  author: nameSchema.optional().describe("The name for a new conversation's agent."),
  init: z.boolean().optional().describe("If no checkout holds `cwd`, make it one."),
  forkOf: nameSchema.optional().describe("A new conversation's rows were copied from this one, and have its files."),
  resumes: z.boolean().optional().describe("The rows so far are an export of the head of `session`."),
});
export const recordReply = z.object({
  session: z.string(),
  author: z.string(),
  dir: z.string(),
  head: opId,
  ties: z
    .array(z.object({ row: z.string(), op: opId }))
    .describe("The op of each message among the rows sent, by its id."),
  notice: z.string().nullable().describe("What the agent must be told before it goes on. Each is given once."),
});

export const recordingsQuery = z.strictObject({
  cwd: hostPath.optional().describe("Only those in the checkout that holds this path."),
  limit: count(1, 1000),
});
export const recordingSummary = z.object({
  agent,
  id: z.string(),
  session: z.string(),
  author: z.string(),
  dir: z.string(),
  active: z.number().describe("When its agent last reported, in milliseconds since 1970."),
  running: z.boolean().describe("Its last report was from inside a turn."),
});
export const recordingsReply = z.object({ recordings: z.array(recordingSummary) });

export type RecordBody = z.input<typeof recordBody>;
export type RecordReply = z.infer<typeof recordReply>;
export type RecordingsQuery = z.infer<typeof recordingsQuery>;
export type RecordingSummary = z.infer<typeof recordingSummary>;
export type RecordingsReply = z.infer<typeof recordingsReply>;

import { z } from "zod";
import { author, flag, hostPath, opId, ref, WITH_SECRETS, where } from "./common.ts";

export const agent = z.enum(["pi", "claude-code", "codex", "gemini", "opencode"]);
const transcriptFormat = z.enum([...agent.options, "anthropic", "openai"]);

export const importBody = z.strictObject({
  file: hostPath.describe("The transcript, as an absolute path on the daemon's machine."),
  dir: hostPath
    .optional()
    .describe("The checkout that holds this path gets the session, or else this folder. Without it, none does."),
  format: transcriptFormat.optional().describe("Refuse a file of any other format."),
  author,
});
export const importReply = z.object({
  session: z.string(),
  head: opId,
  format: transcriptFormat,
  dir: z.string().nullable(),
  created: z.boolean().describe("False if an earlier import had started the session."),
  added: z.int().describe("How many messages were new, on any branch."),
  messages: z.int().describe("How many entries the conversation on `main` has."),
  branches: z.array(z.string()),
  warnings: z.array(z.string()),
});

export const exportQuery = z.strictObject({
  ...where,
  at: ref.optional(),
  format: agent,
  secrets: flag.describe(`${WITH_SECRETS} Defaults to true.`),
});

export type ImportBody = z.input<typeof importBody>;
export type ImportReply = z.infer<typeof importReply>;
export type ExportQuery = z.infer<typeof exportQuery>;

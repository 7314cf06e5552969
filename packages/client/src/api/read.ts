import {
  blockSchema,
  entrySchema,
  gitStateSchema,
  hashSchema,
  nameSchema,
  outcomeSchema,
  partSchema,
  roleSchema,
} from "@respool/model";
import { z } from "zod";
import {
  absent,
  changedPath,
  chatLines,
  count,
  cursor,
  flag,
  next,
  opId,
  ref,
  treePath,
  WITH_SECRETS,
  where,
} from "./common.ts";

export const opSummary = z.object({
  id: opId,
  kind: z.string(),
  parents: z.array(opId),
  author: z.string().nullable(),
  time: z.number().nullable(),
  branch: z.string(),
  role: roleSchema.optional(),
  preview: z.string().optional().describe("The start of a message, on one line."),
  isError: z.boolean().optional().describe("The message holds a failed tool result."),
  label: z.string().optional().describe("A checkpoint's label, or the session's name."),
  files: z
    .object({ count: z.int(), first: z.array(changedPath) })
    .optional()
    .describe("How many paths it changes, and the first few."),
  messages: z.object({ added: z.int(), removed: z.int() }).optional(),
  to: opId.optional().describe("The point that a rewind or a rebase went to, or that a pin is on."),
  from: opId.optional().describe("The point that a merge or a pick brought in."),
  source: z.string().optional().describe("The name under which a merge brought it in."),
  task: z.object({ id: opId, name: z.string(), outcome: outcomeSchema.optional() }).optional(),
  imported: z.boolean().optional().describe("It came from a transcript, and has no record of the files."),
  late: z.boolean().optional().describe("It was said while the agent went unrecorded, and has no record of the files."),
  redacted: z.boolean().optional().describe("Placeholders stand for secrets in it."),
  only: partSchema.optional(),
  off: z.boolean().optional().describe("It lifts the protection of the branch in `label`."),
  inverts: opId.optional().describe("The op that an undo or redo inverts."),
  session: z.string().optional().describe("The other session whose work these changes are."),
  git: gitStateSchema.optional(),
  flags: z.array(z.string()).optional().describe("What a join kept that deserves a second look."),
  problem: z.string().optional().describe("Why the op is invalid, and has no effect."),
});

export const opsQuery = z.strictObject({
  ...where,
  all: flag.describe("Every op, also those rewound or on other branches."),
  by: nameSchema.optional().describe("Only this author's ops."),
  path: treePath.optional().describe("Only ops that change this file, or any in this folder."),
  kind: nameSchema.optional().describe("Only these kinds, or families such as `branch`, with commas between."),
  grep: z.string().min(1).max(1000).optional().describe("Only messages that hold this text, in any case."),
  limit: count(1, 10_000),
  cursor,
});
export const opsReply = z.object({ ops: z.array(opSummary), next, head: opId });

export const showQuery = z.strictObject({ ...where, secrets: flag.describe(`${WITH_SECRETS} Only in \`content\`.`) });
export const showReply = opSummary.extend({
  op: opId,
  tree: hashSchema,
  body: z.unknown().describe("The whole body, also when it is stored as an object."),
  content: z.array(blockSchema).optional().describe("A message's blocks."),
});

export const diffQuery = z.strictObject({
  ...where,
  from: ref.optional().describe("Defaults to `HEAD`. May be a range, `A..B`."),
  to: ref.optional().describe("Defaults to the files as they are now."),
  stat: flag.describe("Only count; leave `diff` empty."),
  path: treePath.optional().describe("Only this file, or those in this folder."),
  limit: count(0, 1e9).describe("Only the first n changed paths."),
  chat: flag.describe("Also compare the conversations."),
});
export const diffReply = z.object({
  from: opId,
  to: opId.nullable(),
  diff: z.string(),
  files: z.array(changedPath.extend({ insertions: z.int(), deletions: z.int(), binary: z.boolean(), absent })),
  omitted: z.int().optional().describe("How many changed paths `limit` left out."),
  chat: chatLines.optional(),
});

export const contextQuery = z.strictObject({
  ...where,
  at: ref.optional(),
  as: nameSchema.optional().describe("Whose view it is. Other authors' messages become attributed user text."),
  format: z.enum(["neutral", "anthropic", "openai", "responses", "ai-sdk", "markdown"]).optional(),
  last: count(0, 1e9).describe("Only the newest n messages."),
  secrets: flag.describe(WITH_SECRETS),
});
export const neutralMessage = z.object({
  op: opId,
  role: roleSchema,
  author: z.string(),
  content: z.array(blockSchema),
  summary: z.boolean().optional().describe("It stands for other messages."),
});
export const contextReply = z.object({
  at: opId,
  messages: z.union([z.array(neutralMessage), z.array(z.unknown())]).describe("In the format that was asked for."),
  system: z.string().optional().describe("With `anthropic`, the system messages that open the conversation."),
  text: z.string().optional().describe("With `markdown`, the whole document."),
});

export const atQuery = z.strictObject({ ...where, at: ref.optional() });
export const treeQuery = atQuery.extend({ limit: count(1, 100_000), cursor });
const located = { path: z.string() };
const [file, symlink, folder] = entrySchema.options;
export const treeReply = z.object({
  at: opId,
  tree: hashSchema,
  entries: z.array(
    z.discriminatedUnion("type", [
      file.extend({ ...located, absent }),
      symlink.extend(located),
      folder.extend(located),
    ]),
  ),
  next,
});

export const folderQuery = treeQuery.extend({ path: treePath.optional().describe("Defaults to the top.") });
export const folderReply = treeReply.omit({ tree: true });

export const eventsQuery = z.strictObject({
  ...where,
  after: opId
    .optional()
    .describe("Start after this op. `Last-Event-ID` does the same. Otherwise only new ops are sent."),
});

export type OpSummary = z.infer<typeof opSummary>;
export type OpsQuery = z.infer<typeof opsQuery>;
export type OpsReply = z.infer<typeof opsReply>;
export type ShowReply = z.infer<typeof showReply>;
export type DiffQuery = z.infer<typeof diffQuery>;
export type DiffReply = z.infer<typeof diffReply>;
export type ContextQuery = z.infer<typeof contextQuery>;
export type NeutralMessage = z.infer<typeof neutralMessage>;
export type ContextReply<Message = NeutralMessage> = Omit<z.infer<typeof contextReply>, "messages"> & {
  messages: Message[];
};
export type AtQuery = z.infer<typeof atQuery>;
export type TreeQuery = z.infer<typeof treeQuery>;
export type TreeReply = z.infer<typeof treeReply>;
export type EventsQuery = z.infer<typeof eventsQuery>;
export type FolderQuery = z.infer<typeof folderQuery>;
export type FolderReply = z.infer<typeof folderReply>;

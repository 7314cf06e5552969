import { z } from "zod";
import { listOf } from "../first-fault.ts";

const text = z.strictObject({ type: z.literal("text"), text: z.string() });
const image = z.strictObject({ type: z.literal("image"), mediaType: z.string(), data: z.string() });

export const blockSchema = z.discriminatedUnion("type", [
  text,
  image,
  z.strictObject({
    type: z.literal("thinking"),
    text: z.string(),
    signature: z.string().optional(),
    /** Whose signature it is, such as `openai` or `google`. Defaults to `anthropic`. */
    provider: z.string().optional(),
    /** The provider withheld the text, and the signature stands for it. */
    redacted: z.boolean().optional(),
  }),
  z.strictObject({ type: z.literal("tool-call"), id: z.string().min(1), name: z.string().min(1), input: z.unknown() }),
  z.strictObject({
    type: z.literal("tool-result"),
    id: z.string().min(1),
    content: z.union([z.string(), listOf(z.discriminatedUnion("type", [text, image]))]),
    isError: z.boolean().optional(),
  }),
]);

export const roleSchema = z.enum(["user", "assistant", "system", "tool"]);

/** The text of a document around its records, and between them. */
const frameSchema = z.object({ head: z.string(), gap: z.string(), tail: z.string() });

/** The agent's own records for a message, each as the text that the agent wrote. */
export const nativeSchema = z.looseObject({
  agent: z.string().min(1),
  records: z.array(z.string()),
  frame: frameSchema.optional(),
  /** The record that states this message is with another, so the agent's file cannot stop here. */
  midway: z.boolean().optional(),
  /** The agent's name for the row, if it was recorded as it ran. */
  row: z.string().optional(),
  /** The agent wrote this after another conversation than the log's, so its records do not go on from those before. */
  detached: z.boolean().optional(),
});

export const messageSchema = z.object({
  role: roleSchema,
  content: listOf(blockSchema),
  native: nativeSchema.optional(),
});

export type Block = z.infer<typeof blockSchema>;
export type Frame = z.infer<typeof frameSchema>;
export type Native = z.infer<typeof nativeSchema>;
export type Role = z.infer<typeof roleSchema>;
export type Message = z.infer<typeof messageSchema>;

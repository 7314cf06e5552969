import type { Message, OpId } from "@respool/model";

/** One message of a conversation, as every exporter takes it. */
export interface ContextMessage extends Message {
  op: OpId;
  author: string;
  time: number;
  /** It stands for other messages. */
  summary: boolean;
  /** It, and every message before it, still follows what it followed when it was written. */
  unchanged: boolean;
}

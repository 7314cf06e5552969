import type { Block, OpId, Role } from "@respool/model";
import { toAiSdk } from "./ai-sdk.ts";
import { toAnthropic } from "./anthropic.ts";
import type { ContextMessage } from "./context-message.ts";
import { toMarkdown } from "./markdown.ts";
import { toOpenAi } from "./openai.ts";
import { pairUp } from "./pair-up.ts";
import { toResponses } from "./responses.ts";

export type ContextFormat = "neutral" | "anthropic" | "openai" | "responses" | "ai-sdk" | "markdown";

export interface NeutralMessage {
  op: OpId;
  role: Role;
  author: string;
  content: Block[];
  summary?: boolean;
}

export interface Context {
  messages: unknown[];
  /** Anthropic's API takes the system prompt apart from the messages. */
  system?: string;
  /** Markdown, as one document. */
  text?: string;
}

const PROVIDERS = { anthropic: toAnthropic, openai: toOpenAi, responses: toResponses, "ai-sdk": toAiSdk };

/** A conversation as `as` should see it. A provider's format is always valid for its API; the others show it as recorded. */
export function formatContext(messages: readonly ContextMessage[], format: ContextFormat, as?: string): Context {
  if (format !== "neutral" && format !== "markdown") return PROVIDERS[format](pairUp(messages, { as }));
  const seen = as === undefined ? messages : pairUp(messages, { as, leaveOpen: true });
  return format === "markdown" ? toMarkdown(seen) : { messages: seen.map(toNeutral) };
}

export function toNeutral({ op, role, author, content, summary }: ContextMessage): NeutralMessage {
  return summary ? { op, role, author, content, summary } : { op, role, author, content };
}

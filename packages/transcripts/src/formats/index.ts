import type { Json } from "../json.ts";
import type { OpenReader } from "../read/step.ts";
import type { Writer } from "../write/fresh.ts";
import { isClaudeCode, readClaudeCode } from "./claude-code/read.ts";
import { claudeCodeWriter } from "./claude-code/write.ts";
import { isCodex, readCodex } from "./codex/read.ts";
import { codexWriter } from "./codex/write.ts";
import { isGemini, readGemini } from "./gemini/read.ts";
import { geminiWriter } from "./gemini/write.ts";
import { isApiMessage, readMessageArray } from "./message-array.ts";
import { isOpenCode, readOpenCode } from "./opencode/read.ts";
import { openCodeWriter } from "./opencode/write.ts";
import { isPi, readPi } from "./pi/read.ts";
import { piWriter } from "./pi/write.ts";

export type Agent = "pi" | "claude-code" | "codex" | "gemini" | "opencode";
export type TranscriptFormat = Agent | "anthropic" | "openai";

interface Format {
  /** Whether this row could be of no format that is listed later. */
  recognises(row: Json): boolean;
  read: OpenReader;
}

export const READERS: Record<TranscriptFormat, Format> = {
  pi: { recognises: isPi, read: readPi },
  "claude-code": { recognises: isClaudeCode, read: readClaudeCode },
  codex: { recognises: isCodex, read: readCodex },
  opencode: { recognises: isOpenCode, read: readOpenCode },
  openai: { recognises: isApiMessage, read: readMessageArray },
  anthropic: { recognises: isApiMessage, read: readMessageArray },
  gemini: { recognises: isGemini, read: readGemini },
};

export const WRITERS: Record<Agent, Writer> = {
  pi: piWriter,
  "claude-code": claudeCodeWriter,
  codex: codexWriter,
  gemini: geminiWriter,
  opencode: openCodeWriter,
};

export function isAgent(format: TranscriptFormat): format is Agent {
  return format in WRITERS;
}

export type { ContextMessage } from "./context/context-message.ts";
export {
  type Context,
  type ContextFormat,
  formatContext,
  type NeutralMessage,
  toNeutral,
} from "./context/format-context.ts";
export type { Agent, TranscriptFormat } from "./formats/index.ts";
export { copyOpenCodeRow, UNKNOWN_MODEL } from "./formats/opencode/write.ts";
export { piMessagesByOp } from "./formats/pi/context.ts";
export { type Heard, LiveTranscript } from "./read/live.ts";
export { START, subagentBranch } from "./read/outline.ts";
export type { Source } from "./read/rows.ts";
export { openTranscript, type Piece, type Transcript } from "./read/transcript.ts";
export { writeTranscript } from "./write/transcript.ts";

export type { ContextMessage } from "./context/context-message.ts";
export {
  type Context,
  type ContextFormat,
  formatContext,
  type NeutralMessage,
  toNeutral,
} from "./context/format-context.ts";

import type { Moment } from "../reporter.ts";
import type { Hook, HookInput } from "./hook.ts";

/** Seconds that an agent gives a hook. It is well above the Reporter's wait, so that a slow daemon is noted as a gap. */
export const HOOK_TIMEOUT = 30;

type Happening = Pick<Moment, "event" | "call" | "tell">;

export function textIn(input: HookInput, field: string): string | undefined {
  const value = input[field];
  return typeof value === "string" && value !== "" ? value : undefined;
}

/** Whose event it is. Claude Code and Codex give their hooks the same fields. */
export function speakerOf(input: HookInput): Pick<Moment, "id" | "cwd" | "subagent" | "transcript"> {
  const [id, cwd] = [textIn(input, "session_id"), textIn(input, "cwd")];
  if (!id || !cwd) throw new Error(`The event has no ${id ? "cwd" : "session_id"}.`);
  return { id, cwd, subagent: textIn(input, "agent_id"), transcript: textIn(input, "transcript_path") };
}

/** What the events that both agents have mean. A notice is asked for only where the model gets the hook's output. */
export function happeningOf(input: HookInput, readOnlyTools: readonly string[]): Happening | undefined {
  const call = { id: textIn(input, "tool_use_id"), name: textIn(input, "tool_name") ?? "" };
  const canWrite = !readOnlyTools.includes(call.name);
  switch (input.hook_event_name) {
    case "SessionStart":
      // Compaction starts a "session" in the middle of a turn.
      return { event: input.source === "compact" ? "rows" : "start" };
    case "UserPromptSubmit":
      return { event: "prompt", tell: "all" };
    case "PreToolUse":
      return canWrite ? { event: "before", call } : undefined;
    case "PostToolUse":
    case "PostToolUseFailure":
      return canWrite ? { event: "after", call, tell: "all" } : undefined;
    case "Stop":
    case "StopFailure":
    case "SubagentStop":
    case "Interrupt":
    case "SessionEnd":
      return { event: "end" };
    default:
      return undefined;
  }
}

export const outputOf: Hook["output"] = ({ hook_event_name: hookEventName }, { notice, warning }) => {
  if (!notice && !warning) return undefined;
  return {
    systemMessage: warning,
    hookSpecificOutput: notice ? { hookEventName, additionalContext: notice } : undefined,
  };
};

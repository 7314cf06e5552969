import type { Hook, HookInput } from "../hook/hook.ts";
import type { Moment } from "../reporter.ts";
import { callerOf } from "./subagents.ts";

type Told = Omit<Moment, "agent">;

export const geminiHook: Hook = {
  momentsOf(input) {
    const [id, cwd, transcript] = [input.session_id, input.cwd, input.transcript_path].map(textOf);
    if (!id || !cwd) throw new Error("Gemini CLI's event has no session_id, or no cwd.");
    switch (input.hook_event_name) {
      // Until a resumed chat is loaded, Gemini names a file that it then abandons. So these two name none.
      case "SessionStart":
        return [{ id, cwd, event: "start" }];
      case "SessionEnd":
        return [{ id, cwd, event: "end" }];
      case "BeforeAgent":
        return [{ id, cwd, transcript, event: "prompt", tell: "all" }];
      case "AfterAgent":
        return [{ id, cwd, transcript, event: "end" }];
      case "BeforeTool":
        return toolMoments({ id, cwd, transcript, event: "before" }, input);
      case "AfterTool":
        return toolMoments({ id, cwd, transcript, event: "after" }, input);
      default:
        return [];
    }
  },

  output({ hook_event_name: hookEventName }, { notice, warning }) {
    if (!notice && !warning) return undefined;
    return { systemMessage: warning, hookSpecificOutput: notice && { hookEventName, additionalContext: notice } };
  },
};

function toolMoments(moment: Told, input: HookInput): Told[] {
  const { id, cwd, transcript, event } = moment;
  // A call that another hook has chained to the model's is in the chat under the first one's name.
  const call = { name: textOf(input.original_request_name) ?? textOf(input.tool_name) ?? "tool" };
  const { by, finished = [] } = transcript ? callerOf(transcript, id, call.name, input.tool_input) : {};
  if (by) {
    const { subagent, isNew } = by;
    const opening: Told[] = isNew && event === "before" ? [{ id, cwd, subagent, event: "prompt" }] : [];
    return [...opening, { ...moment, subagent, transcript: by.transcript, call }];
  }
  if (event === "before") return [{ ...moment, call }];
  // Of a tool that has failed, the model gets only the error.
  const hasFailed = Boolean((input.tool_response as { error?: unknown } | null | undefined)?.error);
  return [
    ...finished.map((one): Told => ({ id, cwd, ...one, event: "end" })),
    { ...moment, call, tell: hasFailed ? undefined : "all" },
  ];
}

function textOf(value: unknown): string | undefined {
  return typeof value === "string" && value !== "" ? value : undefined;
}

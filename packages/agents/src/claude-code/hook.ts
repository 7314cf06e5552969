import { join } from "node:path";
import type { Hook, HookInput } from "../hook/hook.ts";
import { happeningOf, outputOf, speakerOf, textIn } from "../hook/named-events.ts";

/** Any other tool may write, such as an MCP server's, or one that a later version adds. */
export const READ_ONLY_TOOLS = [
  "Read",
  "Glob",
  "Grep",
  "WebFetch",
  "WebSearch",
  "ToolSearch",
  "TodoWrite",
  "TaskCreate",
  "TaskGet",
  "TaskList",
  "TaskUpdate",
  "ListAgents",
  "AskUserQuestion",
  "ListMcpResourcesTool",
  "ReadMcpResourceTool",
];

export const claudeCodeHook: Hook = {
  momentsOf(input) {
    // Claude Code's own errands, such as writing a summary, end as subagents of no type.
    if (input.hook_event_name === "SubagentStop" && input.agent_type === "") return [];
    const happening =
      input.hook_event_name === "SubagentStart" ? { event: "prompt" as const } : happeningOf(input, READ_ONLY_TOOLS);
    if (!happening) return [];
    const speaker = { ...speakerOf(input), transcript: transcriptOf(input) };
    if (input.is_interrupt !== true) return [{ ...speaker, ...happening }];
    // No Stop follows an interruption, and no model call that would bring a notice.
    return [
      { ...speaker, ...happening, tell: undefined },
      { ...speaker, event: "end" },
    ];
  },
  output: outputOf,
};

/** A subagent's events name its parent's transcript, and only the last names its own. */
function transcriptOf(input: HookInput): string | undefined {
  const { subagent, transcript } = speakerOf(input);
  if (!subagent || !transcript) return transcript;
  const usual = join(transcript.replace(/\.jsonl$/, ""), "subagents", `agent-${subagent}.jsonl`);
  return textIn(input, "agent_transcript_path") ?? usual;
}

import { setTimeout } from "node:timers/promises";
import type { Extension } from "./extension.ts";
import type { Recording } from "./recording.ts";

/** Pi's own tools that cannot write. Any other may. */
const READ_ONLY = new Set(["read", "grep", "find", "ls"]);
/** Milliseconds between looks for the end of a `!` command. */
const COMMAND_POLL = 50;

/** Reports each moment of Pi's work. */
export function recordEvents(extension: Extension): void {
  const { pi } = extension;
  const aroundTool = (event: "before" | "after") =>
    extension.handler(
      async (recording, { toolCallId: id, toolName: name }: { toolCallId: string; toolName: string }) => {
        if (!READ_ONLY.has(name)) await recording.report(event, { call: { id, name } });
      },
    );

  pi.on(
    "before_agent_start",
    extension.handler(async (recording) => void (await recording.report("prompt"))),
  );
  pi.on("tool_call", aroundTool("before"));
  pi.on("tool_result", aroundTool("after"));
  pi.on(
    "turn_end",
    extension.handler(async (recording, { toolResults }) => {
      // Not awaited: Pi would hold back the entries that the next request is built from.
      if (toolResults.length > 0) recording.report("rows").catch(() => {});
    }),
  );
  pi.on(
    "agent_end",
    extension.handler(async (recording) => {
      await recording.report("end");
      recording.storeTies();
    }),
  );
  pi.on(
    "user_bash",
    extension.handler(async (recording, _, ctx) => {
      // Inside a turn, the captures around its tools see the command's changes.
      if (!ctx.isIdle() || (await recording.report("start")).status === "off") return;
      captureAfterCommand(recording).catch(() => {});
    }),
  );
  pi.on(
    "session_shutdown",
    extension.handler(async (recording) => {
      try {
        if (recording.status === "recorded") await recording.report("end");
      } finally {
        extension.close();
      }
    }),
  );
}

/**
 * No event follows a `!` command, so this waits for its entry. Running the command ourselves would tell its end, but
 * would take it away from any later extension, such as one that runs commands in a sandbox.
 */
async function captureAfterCommand(recording: Recording): Promise<void> {
  const { ctx } = recording;
  for (let leaf = ctx.sessionManager.getLeafId(); ; ) {
    await setTimeout(COMMAND_POLL, undefined, { ref: false });
    if (recording.isClosed || !ctx.isIdle()) return;
    const entry = ctx.sessionManager.getLeafEntry();
    if (entry?.id !== leaf && entry?.type === "message" && entry.message.role === "bashExecution") break;
    leaf = entry?.id ?? null;
  }
  await recording.report("start");
  recording.storeTies();
}

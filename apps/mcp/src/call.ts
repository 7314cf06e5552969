import type { CallToolResult } from "@modelcontextprotocol/server";
import { connect } from "@respool/client";
import { boundedLists } from "./bounds.ts";
import { type Caller, findCaller, type Request } from "./caller.ts";
import { failureOf } from "./failure.ts";
import { badInput } from "./inputs.ts";
import type { Tool } from "./tool.ts";

/** Runs one call. Every failure is a result, which the model gets to read. */
export async function callTool(tool: Tool, given: unknown, request: Request): Promise<CallToolResult> {
  try {
    const input = checked(tool, given);
    const writes = tool.effect !== "reads" && !tool.onlyReads?.(input);
    // Found anew each time, as the daemon may have ended or moved since the last call.
    const client = await connect();
    const caller = await findCaller(client, request, writes);
    const session = client.session(caller.session, { cwd: request.cwd, author: caller.author });
    const outcome = await tool.run(input, { session, options: { signal: request.signal } });
    const notes = [...(outcome.notes ?? []), ...callerNotes(caller, writes && outcome.movedChat === true)];
    return {
      content: [{ type: "text", text: [...outcome.lines, ...notes].join("\n") }],
      structuredContent: { ...boundedLists(outcome.reply), ...(notes.length > 0 && { notes }) },
    };
  } catch (thrown) {
    const error = failureOf(thrown);
    const text = `${error.code}: ${error.message}\nHint: ${error.hint}`;
    return { isError: true, content: [{ type: "text", text }], structuredContent: { error } };
  }
}

function checked(tool: Tool, given: unknown): Record<string, unknown> {
  const { data, error } = tool.input.safeParse(given);
  if (data) return data;
  throw badInput(`${error.issues.map(({ path, message }) => [...path, message].join(": ")).join("; ")}.`);
}

function callerNotes({ agent, doubt }: Caller, movedChat: boolean): string[] {
  if (!movedChat) return doubt ? [doubt] : [];
  // Pi's extension gives its model the log's conversation. No other agent lets its history be replaced.
  if (agent === "pi") return ["Your context follows the log, and shows this by your next prompt."];
  return [
    "This changed the log's conversation, not your own context, which Respool cannot replace: you still see any " +
      "messages that were taken out, and no tokens are freed, until the user goes on with " +
      `\`respool resume --agent ${agent ?? "<agent>"}\`. The \`context\` tool shows the log's conversation.`,
  ];
}

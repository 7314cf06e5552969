import { type Block, type Message, pairCalls } from "@respool/model";

const PATH_FIELDS = ["path", "file_path", "filePath", "absolute_path", "notebook_path", "file"];
const WRITES = /edit|write|create|patch|replace|delete|remove|move|rename/i;

/** One tool call, as far as it can be understood whatever agent made it. */
export interface ToolUse {
  /** The index of the message that makes it. */
  message: number;
  call: Extract<Block, { type: "tool-call" }>;
  result?: Extract<Block, { type: "tool-result" }>;
  /** The file that it names, and whether it changes it. */
  path?: string;
  writes: boolean;
}

export function toolUses(messages: readonly Message[]): ToolUse[] {
  return pairCalls(messages).map((pair) => {
    const call = messages[pair.call.message]?.content[pair.call.block] as ToolUse["call"];
    const result = pair.result && (messages[pair.result.message]?.content[pair.result.block] as ToolUse["result"]);
    const input = (typeof call.input === "object" ? call.input : null) as Record<string, unknown> | null;
    const path = PATH_FIELDS.map((field) => input?.[field]).find((value) => typeof value === "string");
    return { message: pair.call.message, call, result, path, writes: WRITES.test(call.name) };
  });
}

import { isObject, type Json, objectOf, objectsOf, timeOf } from "../json.ts";
import { argumentsOf, callBlock, fromUser, resultBlock, textBlocks, thinkingBlocks } from "../read/blocks.ts";
import { apiBlocks, responseItem } from "../read/parts.ts";
import { gather, Reply } from "../read/reply.ts";
import type { Findings, Reader, Spoken, Step } from "../read/step.ts";

const ROLES = new Set<unknown>(["system", "developer", "user", "assistant", "tool", "function"]);
const ANTHROPIC_PARTS = new Set<unknown>(["tool_use", "tool_result", "thinking", "redacted_thinking", "image"]);

export function isApiMessage(row: Json): boolean {
  return ROLES.has(row.role) && ("content" in row || "tool_calls" in row || "function_call" in row);
}

/** Plain text is the same in both APIs, so this is true only of what OpenAI's lack. */
export function isOnlyAnthropic(row: Json): boolean {
  return "system" in row || objectsOf(row.content).some(({ type }) => ANTHROPIC_PARTS.has(type));
}

/** The messages of Anthropic's API, or of OpenAI's Chat Completions or Responses. Their shapes do not clash. */
export function readMessageArray(found: Findings, request: Json): Reader {
  const reply = new Reply();
  const system = apiBlocks(request.system ?? request.instructions);
  return {
    *read({ value: row, line }): Generator<Step> {
      if (found.last === undefined) yield found.step({ records: [], message: { role: "system", content: system } });
      const fields = { records: [], time: timeOf(row.timestamp) };
      if (isApiMessage(row)) {
        // A Responses message belongs with the items around it; any other is whole.
        if (row.type !== "message") yield* reply.end();
        yield* gather(found, reply, fields, messageOf(row));
        return;
      }
      const message = typeof row.type === "string" ? responseItem(row) : undefined;
      if (!message) found.report(line, "not a message, and left out");
      yield* gather(found, reply, fields, message);
    },
    end: () => reply.end(),
  };
}

function messageOf(row: Json): Spoken {
  const content = apiBlocks(row.content);
  if (row.role === "user") return fromUser(content);
  if (row.role === "tool" || row.role === "function")
    return fromUser([resultBlock(row.tool_call_id ?? row.name, content)]);
  if (row.role !== "assistant") return { role: "system", content };
  const given = isObject(row.function_call) ? [{ function: row.function_call }] : objectsOf(row.tool_calls);
  const calls = given.map((call: Json) => {
    const { name, arguments: json, input } = objectOf(call.function ?? call.custom);
    return callBlock(call.id ?? name, name, input ?? argumentsOf(json));
  });
  const thinking = thinkingBlocks(row.reasoning_content, undefined, "openai");
  return { role: "assistant", content: [...thinking, ...content, ...textBlocks(row.refusal), ...calls] };
}

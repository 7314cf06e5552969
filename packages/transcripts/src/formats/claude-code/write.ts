import { toAnthropic } from "../../context/anthropic.ts";
import { dateOf, stringOf } from "../../json.ts";
import { asUser, uuidOf, type Writer } from "../../write/fresh.ts";

const LINKS = new Set<unknown>(["user", "assistant", "attachment", "system"]);

/** One row to a message, in one chain. */
export const claudeCodeWriter: Writer = {
  provider: "anthropic",
  isLink: (row) => LINKS.has(row.type) && typeof row.uuid === "string",
  *rows(messages, { seed, cwd }, { last }): Generator<object> {
    const common = {
      isSidechain: last?.isSidechain ?? false,
      agentId: last?.agentId,
      userType: "external",
      cwd: last?.cwd ?? cwd,
      sessionId: stringOf(last?.sessionId) ?? uuidOf(seed),
    };
    let parentUuid = last?.uuid ?? null;
    for (const [index, message] of messages.entries()) {
      const uuid = uuidOf(seed, index);
      const type = message.role === "assistant" ? "assistant" : "user";
      const { content, mark } = asUser(message);
      const role = message.role === "system" ? "user" : message.role;
      const blocks = toAnthropic([{ ...message, role, content }]).messages.at(-1)?.content;
      if (!blocks) continue;
      const reply = type === "assistant" && {
        id: `msg_${uuid.replaceAll("-", "")}`,
        type: "message",
        stop_reason: content.some((block) => block.type === "tool-call") ? "tool_use" : "end_turn",
        usage: { input_tokens: 0, output_tokens: 0 },
      };
      const body = { ...reply, role: type, content: blocks };
      yield { parentUuid, ...common, type, message: body, uuid, timestamp: dateOf(message.time), ...mark };
      parentUuid = uuid;
    }
  },
};

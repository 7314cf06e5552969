import { type PiMessage, userText } from "./line.ts";

type Reply = Extract<PiMessage, { role: "assistant" }>;
type Result = Extract<PiMessage, { role: "toolResult" }>;

const GO_ON = "[Respool] The conversation was moved to this point while you were working. Go on from here.";

/**
 * Makes a rearranged conversation valid: each result comes right after its call, or becomes text if that is gone; no
 * call id is used twice; and the last word is not the model's. Pi itself closes calls that have no result.
 */
export function mend(messages: readonly PiMessage[]): PiMessage[] {
  const groups: PiMessage[][] = [];
  const used = new Set<string>();
  const open = new Map<string, { id: string; group: PiMessage[] }>();
  for (const message of messages) {
    if (message.role === "toolResult") {
      const call = open.get(message.toolCallId);
      open.delete(message.toolCallId);
      if (!call) groups.push([asText(message)]);
      else call.group.push(call.id === message.toolCallId ? message : { ...message, toolCallId: call.id });
    } else if (message.role === "assistant" && isSent(message)) {
      const group: PiMessage[] = [];
      const content = message.content.map((block) => {
        if (block.type !== "toolCall") return block;
        let { id } = block;
        for (let count = 2; used.has(id); count++) id = `r${count}_${block.id}`.slice(0, 40);
        used.add(id);
        open.set(block.id, { id, group });
        return id === block.id ? block : { ...block, id };
      });
      group.push(content.every((block, at) => block === message.content[at]) ? message : { ...message, content });
      groups.push(group);
    } else groups.push([message]);
  }
  const mended = groups.flat();
  const last = mended.findLast((message) => message.role !== "assistant" || isSent(message));
  return !last || last.role === "assistant" ? [...mended, userText(GO_ON)] : mended;
}

/** Pi never sends a reply that was cut short. */
function isSent({ stopReason }: Reply): boolean {
  return stopReason !== "error" && stopReason !== "aborted";
}

function asText({ toolName, content, isError, timestamp }: Result): PiMessage {
  const heading = `${isError ? "Error from" : "Result of"} a call of ${toolName} that is no longer in this conversation:`;
  return { role: "user", content: [{ type: "text", text: heading }, ...content], timestamp };
}

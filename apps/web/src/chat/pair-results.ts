import type { Block, NeutralMessage } from "@respool/client/browser";

type Result = Extract<Block, { type: "tool-result" }>;

/** A message as it is drawn: each result is with its call. */
export interface Paired {
  message: NeutralMessage;
  blocks: { block: Block; result?: Result }[];
  /** Its own op, and those of the results that it shows. */
  ops: string[];
}

/** Leaves out a message that has nothing but results of calls that are shown. */
export function pairResults(messages: readonly NeutralMessage[]): Paired[] {
  const open = new Map<string, { owner: Paired; call: Paired["blocks"][number] }>();
  return messages.flatMap((message) => {
    const paired: Paired = { message, blocks: [], ops: [message.op] };
    for (const block of message.content) {
      const answered = block.type === "tool-result" && open.get(block.id);
      if (answered) {
        answered.call.result = block;
        answered.owner.ops.push(message.op);
        open.delete(block.id);
        continue;
      }
      const drawn = { block };
      paired.blocks.push(drawn);
      if (block.type === "tool-call") open.set(block.id, { owner: paired, call: drawn });
    }
    return paired.blocks.length > 0 || message.content.length === 0 ? paired : [];
  });
}

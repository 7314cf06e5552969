import { type Api, eventStream } from "./script.ts";

const USAGE = { input_tokens: 10, output_tokens: 5 };

export const anthropic: Api = {
  matches: (path) => path.endsWith("/v1/messages"),
  isTurn: ({ tools }) => Array.isArray(tools) && tools.length > 0,
  respond({ text, calls = [] }, id, { body }) {
    const content = [
      ...(text ? [{ type: "text", text }] : []),
      ...calls.map(({ name, input }, index) => ({ type: "tool_use", id: `toolu_${id}_${index}`, name, input })),
    ];
    const stop = { stop_reason: calls.length > 0 ? "tool_use" : "end_turn", stop_sequence: null };
    const message = { id: `msg_${id}`, type: "message", role: "assistant", model: body.model, usage: USAGE };
    if (!body.stream) return { type: "application/json", text: JSON.stringify({ ...message, content, ...stop }) };
    return eventStream([
      { type: "message_start", message: { ...message, content: [], stop_reason: null } },
      ...content.flatMap((block, index) => {
        const [empty, delta] =
          "input" in block
            ? [{ input: {} }, { type: "input_json_delta", partial_json: JSON.stringify(block.input) }]
            : [{ text: "" }, { type: "text_delta", text: block.text }];
        return [
          { type: "content_block_start", index, content_block: { ...block, ...empty } },
          { type: "content_block_delta", index, delta },
          { type: "content_block_stop", index },
        ];
      }),
      { type: "message_delta", delta: stop, usage: USAGE },
      { type: "message_stop" },
    ]);
  },
};

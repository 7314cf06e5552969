import { type Api, eventStream } from "./script.ts";

const USAGE = { input_tokens: 10, output_tokens: 5, total_tokens: 15 };

/** OpenAI's Responses API. A call with text for input is a custom tool's, and `a.b` is the tool `b` of the namespace `a`. */
export const responses: Api = {
  matches: (path) => path.endsWith("/v1/responses"),
  // Newer models are given their tools in an item of the input.
  isTurn: (body) =>
    [body, ...[body.input].flat()].some((part) => (part as { tools?: unknown[] } | undefined)?.tools?.length),
  respond({ text, calls = [] }, id) {
    const items = [
      ...(text
        ? [{ type: "message", id: `msg_${id}`, role: "assistant", content: [{ type: "output_text", text }] }]
        : []),
      ...calls.map(({ name, input }, index) => {
        const [tool, namespace] = name.split(".").reverse();
        const call = { call_id: `call_${id}_${index}`, name: tool, namespace };
        return typeof input === "string"
          ? { type: "custom_tool_call", ...call, input }
          : { type: "function_call", ...call, arguments: JSON.stringify(input) };
      }),
    ];
    return eventStream([
      { type: "response.created", response: { id: `resp_${id}` } },
      ...items.map((item, output_index) => ({ type: "response.output_item.done", output_index, item })),
      { type: "response.completed", response: { id: `resp_${id}`, usage: USAGE } },
    ]);
  },
};

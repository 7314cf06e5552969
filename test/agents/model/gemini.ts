import type { Api } from "./script.ts";

export const gemini: Api = {
  matches: (path) => /:(streamGenerateContent|generateContent)$/.test(path),
  isTurn: ({ tools }) => JSON.stringify(tools ?? []).includes('"name"'),
  respond({ text, calls = [] }, id, { path }) {
    const parts = [
      ...(text ? [{ text }] : []),
      ...calls.map(({ name, input }) => ({ functionCall: { name, args: input } })),
    ];
    const body = JSON.stringify({
      responseId: id,
      candidates: [{ index: 0, content: { role: "model", parts }, finishReason: "STOP" }],
      usageMetadata: { promptTokenCount: 5000, candidatesTokenCount: 5, totalTokenCount: 5005 },
    });
    return path.endsWith(":streamGenerateContent")
      ? { type: "text/event-stream", text: `data: ${body}\n\n` }
      : { type: "application/json", text: body };
  },
};

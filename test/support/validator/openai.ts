import { z } from "zod";
import { checked, jsonObjectText, pairingFaults, type Step, someText } from "./rules.ts";

const id = z.string().min(1);
const text = z.strictObject({ type: z.literal("text"), text: someText });
const image = z.strictObject({
  type: z.literal("image_url"),
  image_url: z.strictObject({ url: z.string().startsWith("data:") }),
});
const texts = z.union([someText, z.array(text).min(1)]);
const call = z.strictObject({
  id,
  type: z.literal("function"),
  function: z.strictObject({ name: z.string().min(1), arguments: jsonObjectText }),
});

const message = z.discriminatedUnion("role", [
  z.strictObject({ role: z.literal("system"), content: texts }),
  z.strictObject({
    role: z.literal("user"),
    content: z.union([someText, z.array(z.discriminatedUnion("type", [text, image])).min(1)]),
  }),
  z
    .strictObject({
      role: z.literal("assistant"),
      content: texts.nullish(),
      tool_calls: z.array(call).min(1).optional(),
    })
    .refine(({ content, tool_calls }) => content || tool_calls, "empty reply"),
  z.strictObject({ role: z.literal("tool"), tool_call_id: id, content: z.union([z.string(), z.array(text).min(1)]) }),
]);

export function openaiFaults(request: unknown) {
  return checked(z.object({ messages: z.array(message) }), request, ({ messages }) =>
    pairingFaults(
      messages.map((each): Step => {
        if (each.role === "assistant") return { kind: "reply", calls: each.tool_calls?.map(({ id }) => id) ?? [] };
        return each.role === "tool" ? { kind: "result", id: each.tool_call_id } : { kind: "other" };
      }),
    ),
  );
}

import { z } from "zod";
import { checked, pairingFaults, type Step, someText } from "./rules.ts";

const named = { toolCallId: z.string().min(1), toolName: z.string().min(1) };
const text = z.strictObject({ type: z.literal("text"), text: someText });
const image = z.strictObject({ type: z.literal("image"), image: z.string(), mediaType: z.string().optional() });
const reasoning = z.strictObject({
  type: z.literal("reasoning"),
  text: z.string(),
  providerOptions: z.unknown().optional(),
});
const call = z.strictObject({ type: z.literal("tool-call"), ...named, input: z.record(z.string(), z.unknown()) });
const media = z.strictObject({ type: z.enum(["media", "image-data"]), data: z.string(), mediaType: z.string() });
const output = z.discriminatedUnion("type", [
  z.strictObject({ type: z.enum(["text", "error-text"]), value: z.string() }),
  z.strictObject({ type: z.literal("content"), value: z.array(z.discriminatedUnion("type", [text, media])) }),
]);
const result = z.strictObject({ type: z.literal("tool-result"), ...named, output });

const message = z.discriminatedUnion("role", [
  z.strictObject({ role: z.literal("system"), content: someText }),
  z.strictObject({ role: z.literal("user"), content: z.array(z.discriminatedUnion("type", [text, image])).min(1) }),
  z.strictObject({
    role: z.literal("assistant"),
    content: z.array(z.discriminatedUnion("type", [text, reasoning, call])).min(1),
  }),
  z.strictObject({ role: z.literal("tool"), content: z.array(result).min(1) }),
]);

/** Stricter than the SDK itself, which lets orphan results and repeated ids through to the provider. */
export function aiSdkFaults(request: unknown) {
  return checked(z.object({ messages: z.array(message) }), request, ({ messages }) => {
    const [names, misnamed] = [new Map<string, string>(), [] as string[]];
    const steps = messages.flatMap((each): Step[] => {
      if (each.role === "tool")
        return each.content.map(({ toolCallId: id, toolName }) => {
          if (names.has(id) && names.get(id) !== toolName) misnamed.push(`result ${id} names another tool`);
          return { kind: "result", id };
        });
      if (each.role !== "assistant") return [{ kind: "other" }];
      const calls = each.content.filter((part) => part.type === "tool-call");
      for (const { toolCallId, toolName } of calls) names.set(toolCallId, toolName);
      return [{ kind: "reply", calls: calls.map(({ toolCallId }) => toolCallId) }];
    });
    return [...pairingFaults(steps), ...misnamed];
  });
}

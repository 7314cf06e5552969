import { z } from "zod";
import { checked, jsonObjectText, pairingFaults, type Step, someText } from "./rules.ts";

const id = z.string().min(1).max(64);
const input = z.discriminatedUnion("type", [
  z.strictObject({ type: z.literal("input_text"), text: someText }),
  z.object({ type: z.literal("input_image"), image_url: z.string().startsWith("data:") }),
]);
const output = z.object({ type: z.literal("output_text"), text: someText });
const type = z.literal("message").optional();

const item = z.union([
  z.strictObject({
    type,
    role: z.enum(["user", "system", "developer"]),
    content: z.union([someText, z.array(input).min(1)]),
  }),
  z.strictObject({ type, role: z.literal("assistant"), content: z.union([someText, z.array(output).min(1)]) }),
  z.strictObject({ type: z.literal("function_call"), call_id: id, name: z.string().min(1), arguments: jsonObjectText }),
  z.strictObject({
    type: z.literal("function_call_output"),
    call_id: id,
    output: z.union([z.string(), z.array(input)]),
  }),
  z.object({ type: z.literal("reasoning") }),
]);
type Item = z.infer<typeof item>;

const isModels = (each?: Item) =>
  each?.type === "function_call" || (each && "role" in each && each.role === "assistant");

export function responsesFaults(request: unknown) {
  return checked(z.object({ messages: z.array(item) }), request, ({ messages }) => {
    const steps: Step[] = [];
    for (const each of messages) {
      const last = steps.at(-1);
      const calls = each.type === "function_call" ? [each.call_id] : [];
      if (each.type === "function_call_output") steps.push({ kind: "result", id: each.call_id });
      else if (!isModels(each)) steps.push({ kind: "other" });
      else if (last?.kind === "reply") last.calls.push(...calls);
      else steps.push({ kind: "reply", calls });
    }
    const parted = messages.filter((each, index) => each.type === "reasoning" && !isModels(messages[index + 1]));
    return [...pairingFaults(steps), ...parted.map(() => "reasoning is parted from the item after it")];
  });
}

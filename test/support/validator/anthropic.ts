import { createHash } from "node:crypto";
import { z } from "zod";
import { checked, pairingFaults, type Step, someText } from "./rules.ts";

const id = z.string().regex(/^[A-Za-z0-9_-]{1,64}$/, "bad id");
const text = z.strictObject({ type: z.literal("text"), text: someText });
const image = z.strictObject({
  type: z.literal("image"),
  source: z.strictObject({ type: z.literal("base64"), media_type: z.string(), data: z.string() }),
});
const result = z.strictObject({
  type: z.literal("tool_result"),
  tool_use_id: id,
  content: z.union([z.string(), z.array(z.discriminatedUnion("type", [text, image]))]).optional(),
  is_error: z.boolean().optional(),
});
const call = z.strictObject({
  type: z.literal("tool_use"),
  id,
  name: z.string().min(1),
  input: z.record(z.string(), z.unknown()),
});
const thinking = z.strictObject({
  type: z.literal("thinking"),
  thinking: z.string(),
  signature: z.string("unsigned thinking").min(1, "unsigned thinking"),
});

const schema = z.object({
  system: z.union([someText, z.array(text)]).optional(),
  messages: z.array(
    z.discriminatedUnion("role", [
      z.strictObject({
        role: z.literal("user"),
        content: z.array(z.discriminatedUnion("type", [text, image, result])).min(1),
      }),
      z.strictObject({
        role: z.literal("assistant"),
        content: z.array(z.discriminatedUnion("type", [text, thinking, call])).min(1),
      }),
    ]),
  ),
});
type Request = z.infer<typeof schema>;

const blocksOf = ({ messages }: Request) =>
  messages.flatMap(({ role, content }) => content.map((block) => ({ role, block })));

function sign(system: Request["system"], before: ReturnType<typeof blocksOf>, thought: string) {
  return createHash("sha256")
    .update(JSON.stringify([system, before, thought]))
    .digest("base64url")
    .slice(0, 16);
}

/** The signature that a model gives to a thought which opens its reply to `request`: it is bound to all of both. */
export function signatureAfter(request: unknown, thought: string) {
  const parsed = schema.parse(request);
  return sign(parsed.system, blocksOf(parsed), thought);
}

export function anthropicFaults(request: unknown) {
  return checked(schema, request, (parsed) => {
    const steps = parsed.messages.flatMap(({ role, content }): Step[] => {
      if (role === "assistant")
        return [{ kind: "reply", calls: content.flatMap((block) => (block.type === "tool_use" ? [block.id] : [])) }];
      const own = content.map(
        (block): Step => (block.type === "tool_result" ? { kind: "result", id: block.tool_use_id } : { kind: "other" }),
      );
      // All of a reply's results share one message.
      return [...own, { kind: "other" }];
    });
    const stale = blocksOf(parsed).flatMap(({ block }, index, all) =>
      block.type === "thinking" && block.signature !== sign(parsed.system, all.slice(0, index), block.thinking)
        ? [`stale signature on "${block.thinking}"`]
        : [],
    );
    return [...pairingFaults(steps), ...stale];
  });
}

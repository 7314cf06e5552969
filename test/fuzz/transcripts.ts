import assert from "node:assert/strict";
import { hashOf, isTooDeep, messageSchema, nameSchema } from "@respool/model";
import { type ContextMessage, formatContext, openTranscript, START, writeTranscript } from "@respool/transcripts";
import { faultsOf, MODEL_FORMATS } from "../support/validator/index.ts";
import { someTranscript } from "./samples.ts";
import { holds, refusal, type Target } from "./target.ts";

const AGENTS = ["pi", "claude-code", "codex", "gemini", "opencode"] as const;

async function read(bytes: Buffer, step = bytes.length) {
  async function* source() {
    for (let at = 0; at < bytes.length; at += step) yield bytes.subarray(at, at + step);
  }
  const transcript = await openTranscript(source, { name: "file", trunk: "main" }).catch((error) =>
    refusal(error, "BAD_TRANSCRIPT"),
  );
  const pieces = [];
  for await (const piece of transcript?.pieces() ?? []) pieces.push(piece);
  return transcript && pieces;
}

/**
 * A file is refused before any of it is used, or gives pieces that an op may hold, however its bytes arrive. Their
 * messages make a valid context for each provider, and a file that each agent's reader takes.
 */
export const transcripts: Target = {
  round: 30,
  start: () => async (random, show) => {
    const bytes = someTranscript(random);
    show(bytes.toString());
    const pieces = await read(bytes);
    assert.deepEqual(await read(bytes, 2 + random.int(90) + (bytes.length >> 7)), pieces);
    if (!pieces) return false;

    const [known, messages] = [new Set([START]), [] as ContextMessage[]];
    for (const piece of pieces) {
      const named = [
        piece.after,
        ...(piece.kind === "back" ? [piece.to] : piece.kind === "summary" ? piece.keeps : []),
      ];
      holds(named.every((key) => known.has(key)) && nameSchema.parse(piece.branch));
      known.add(piece.key);
      if (!("message" in piece)) continue;
      holds(!isTooDeep({ message: piece.message }), "it nests too deep for an op");
      const message = messageSchema.parse(JSON.parse(JSON.stringify(piece.message)));
      messages.push({
        ...message,
        op: hashOf(piece.key),
        author: "a",
        time: piece.time ?? 0,
        summary: false,
        unchanged: false,
      });
    }
    for (const format of MODEL_FORMATS) assert.deepEqual(faultsOf(format, formatContext(messages, format)), [], format);
    const target = { seed: "s", cwd: "/", name: "n", time: 0 };
    const exported = [...writeTranscript(random.pick(AGENTS), { records: [], messages, covered: 0 }, target)].join("");
    const isSpoken = ({ role, content }: ContextMessage) =>
      role === "user" && content.some((block) => block.type === "text" && block.text.trim());
    holds((await read(Buffer.from(exported))) || !messages.some(isSpoken), "its export cannot be read");
    return true;
  },
};

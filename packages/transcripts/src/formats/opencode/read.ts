import type { Block } from "@respool/model";
import { isObject, type Json, objectOf, objectsOf, stringOf, timeOf, wordOf } from "../../json.ts";
import { callBlock, fromUser, imageAt, resultBlock, standIn, textBlocks, thinkingBlocks } from "../../read/blocks.ts";
import type { Findings, Reader, Spoken, Step } from "../../read/step.ts";

/** How Respool's notice starts, as a synthetic part of a prompt, or as the end of a tool's output. */
const NOTICE = "<respool-notice>\n";

export function isOpenCode(row: Json): boolean {
  return isObject(row.info) && "role" in row.info && Array.isArray(row.parts);
}

/** What `opencode export` prints. A compaction is a request in the user's name, and then a reply marked `summary`. */
export function readOpenCode(found: Findings, envelope: Json): Reader {
  const session = objectOf(envelope.info);
  [found.session, found.name] = [stringOf(session.id), stringOf(session.title)];
  const firstSteps = new Map<unknown, number>();
  let keepFrom: number | undefined;
  /** A fork copies messages under new ids, and keeps their times. So those name them. */
  const repeats = new Map<string, number>();
  const nameOf = (info: Json, time: number | undefined): string | undefined => {
    if (time === undefined) return stringOf(info.id);
    const name = `${wordOf(info.role)}@${time}`;
    const count = repeats.get(name) ?? 0;
    repeats.set(name, count + 1);
    return count === 0 ? name : `${name}+${count}`;
  };
  return {
    *read({ text, value: row }): Generator<Step> {
      const [info, parts] = [objectOf(row.info), objectsOf(row.parts)];
      const request = parts.find(({ type }) => type === "compaction");
      if (request) keepFrom = firstSteps.get(request.tail_start_id ?? "");
      firstSteps.set(info.id, (found.last ?? -1) + 1);
      const time = timeOf(objectOf(info.time).created);
      const name = nameOf(info, time);

      if (info.role === "assistant" && info.summary === true) {
        const words = info.error ? [] : parts.filter(({ type }) => type === "text").flatMap(saidIn);
        yield found.step({ name, records: [text], time, message: fromUser(words), compacts: { keepFrom } });
        return;
      }
      const messages =
        info.role === "assistant" ? repliesIn(parts) : [fromUser(parts.flatMap(saidIn), objectOf(parts[0]?.metadata))];
      yield* found.stepsOfRow(messages, { name, records: [text], time });
    },
  };
}

/** One row may hold several replies, each from a `step-start` on, and each with its results. */
function repliesIn(parts: Json[]): Spoken[] {
  const replies: Json[][] = [[]];
  for (const part of parts) {
    if (part.type === "step-start") replies.push([]);
    else replies.at(-1)?.push(part);
  }
  return replies
    .flatMap((reply): Spoken[] => [
      { role: "assistant", content: reply.flatMap(saidIn) },
      { role: "tool", content: reply.flatMap(resultIn) },
    ])
    .filter(({ content }) => content.length > 0);
}

function saidIn(part: Json): Block[] {
  switch (part.type) {
    case "text":
      return part.ignored || (part.synthetic && stringOf(part.text)?.startsWith(NOTICE)) ? [] : textBlocks(part.text);
    case "file":
      return stringOf(part.mime)?.startsWith("image/") ? imageAt(part.url) : standIn("file", part.filename);
    case "reasoning": {
      const [provider = "unknown", details] = Object.entries(objectOf(part.metadata))[0] ?? [];
      const { signature, reasoningEncryptedContent, redactedData } = objectOf(details);
      const proof = signature ?? reasoningEncryptedContent ?? redactedData;
      return thinkingBlocks(part.text, proof, provider, redactedData !== undefined);
    }
    case "tool":
      return [callBlock(part.callID, part.tool, objectOf(part.state).input)];
    case "subtask":
      return textBlocks(part.prompt);
    default:
      return [];
  }
}

function resultIn(part: Json): Block[] {
  const { status, output, error, attachments } = objectOf(part.type === "tool" && part.state);
  if (status === "error") return [resultBlock(part.callID, textBlocks(error), true)];
  if (status !== "completed") return [];
  const files = objectsOf(attachments).flatMap((file) => saidIn({ ...file, type: "file" }));
  return [resultBlock(part.callID, [...textBlocks(withoutNotice(stringOf(output))), ...files])];
}

function withoutNotice(output = ""): string {
  const start = output.endsWith("\n</respool-notice>") ? output.lastIndexOf(`\n\n${NOTICE}`) : -1;
  return start < 0 ? output : output.slice(0, start);
}

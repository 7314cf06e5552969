import { type Block, hashOf } from "@respool/model";
import { type BlockOf, dataUrl, isUsableImage, partsOf, wordsOf } from "../../context/blocks.ts";
import { isObject, type Json, objectOf, objectsOf, stringOf, timeOf, wordOf } from "../../json.ts";
import { asUser, resultsOf, type Writer } from "../../write/fresh.ts";

/** Every message must name a model, and one from another agent has none. */
export const UNKNOWN_MODEL = { providerID: "respool", modelID: "unknown" };
const NO_TOKENS = { input: 0, output: 0, reasoning: 0, cache: { read: 0, write: 0 } };

/** What `opencode import` takes. It has no thinking, which OpenCode sends back only to the model that wrote it. */
export const openCodeWriter: Writer = {
  isDocument: true,
  header: {
    accepts: (envelope) => isObject(envelope.info),
    write: ({ seed, cwd, name, time }) => ({
      info: {
        id: `ses_${hashOf(seed).slice(0, 26)}`,
        slug: `respool-${seed.slice(0, 8)}`,
        projectID: "global",
        directory: cwd,
        title: name,
        version: "0.0.0",
        time: { created: time, updated: time },
      },
    }),
  },
  adopt: (row, { info }) => copyOpenCodeRow(row, wordOf(objectOf(info).id)),
  isLink: (row) => isObject(row.info),
  *rows(messages, { seed, cwd }, { header, last }): Generator<object> {
    const results = resultsOf(messages);
    const [sessionID, before] = [objectOf(header.info).id, objectOf(last?.info)];
    const { providerID, modelID } = { ...UNKNOWN_MODEL, ...before, ...objectOf(before.model) };
    let parentID = stringOf(before.parentID ?? before.id);
    let created = timeOf(objectOf(before.time).created) ?? 0;

    for (const message of messages.filter(({ role }) => role !== "tool")) {
      // OpenCode sorts by time and by id, so both must rise.
      created = Math.max(created + 1, Math.trunc(message.time));
      let count = 0;
      const newId = (prefix: string): string => idAt(prefix, created, ++count, seed);
      const id = newId("msg");
      const own = (part: object): object => ({ id: newId("prt"), sessionID, messageID: id, ...part });
      const common = { id, sessionID, agent: "build" };

      if (message.role !== "assistant") {
        const { content, mark } = asUser(message);
        const parts = content.map((block) =>
          own({ ...partOf(block), ...(message.role !== "user" && { metadata: mark }) }),
        );
        yield { info: { ...common, role: "user", time: { created }, model: { providerID, modelID } }, parts };
        parentID = id;
        continue;
      }
      const parts = message.content.map((block) =>
        block.type === "tool-call"
          ? own(toolPart(block, results.get(block.id), created, own))
          : own({ type: "text", text: wordsOf([block]) }),
      );
      const info = {
        ...common,
        role: "assistant",
        time: { created, completed: created },
        parentID: parentID ?? id,
        providerID,
        modelID,
        mode: "build",
        path: { cwd, root: cwd },
        cost: 0,
        tokens: NO_TOKENS,
        finish: message.content.some(({ type }) => type === "tool-call") ? "tool-calls" : "stop",
      };
      yield { info, parts };
    }
  },
};

/**
 * A row for another session. `opencode import` silently skips an id that any session has, so each is made anew. It
 * keeps its start, by which it sorts.
 */
export function copyOpenCodeRow(row: Json, sessionID: string): Json {
  const copy = (thing: Json): Json => {
    const renamed = ["id", "parentID", "messageID", "tail_start_id"].flatMap((key) => {
      const id = stringOf(thing[key]);
      return id ? [[key, id.slice(0, 16) + hashOf(`${sessionID} ${id}`).slice(0, 14)]] : [];
    });
    const { attachments } = objectOf(thing.state);
    const state = attachments ? { ...objectOf(thing.state), attachments: objectsOf(attachments).map(copy) } : undefined;
    return { ...thing, ...Object.fromEntries(renamed), sessionID, ...(state && { state }) };
  };
  return { ...row, info: copy(objectOf(row.info)), parts: objectsOf(row.parts).map(copy) };
}

/** An id starts with 48 bits that hold the time and a count, so that later ones sort later. */
function idAt(prefix: string, time: number, count: number, seed: string): string {
  const order = BigInt.asUintN(48, BigInt(Math.trunc(time)) * 4096n + BigInt(count));
  return `${prefix}_${order.toString(16).padStart(12, "0")}${hashOf(seed).slice(0, 14)}`;
}

function partOf(block: Block): object {
  if (isUsableImage(block)) return { type: "file", mime: block.mediaType, url: dataUrl(block) };
  return { type: "text", text: wordsOf([block]) };
}

function toolPart(
  { id, name, input }: BlockOf<"tool-call">,
  result: BlockOf<"tool-result"> | undefined,
  time: number,
  own: (part: object) => object,
): object {
  const parts = result ? partsOf(result) : [];
  const images = parts.filter(isUsableImage);
  const outcome = result?.isError
    ? { status: "error", error: wordsOf(parts) }
    : {
        status: "completed",
        output: wordsOf(parts.filter((part) => !isUsableImage(part))),
        title: name,
        metadata: {},
        ...(images.length > 0 && { attachments: images.map((image) => own(partOf(image))) }),
      };
  return { type: "tool", callID: id, tool: name, state: { ...outcome, input, time: { start: time, end: time } } };
}

import { isObject, type Json, objectOf, stringOf, timeOf } from "../../json.ts";
import { fromUser } from "../../read/blocks.ts";
import { apiBlocks } from "../../read/parts.ts";
import { Reply } from "../../read/reply.ts";
import type { Row } from "../../read/splitter.ts";
import { type Findings, MISSING_PARENT, type Reader, type Spoken, type Step, UNKNOWN_TYPE } from "../../read/step.ts";

/**
 * Where a row stands. A reply and its results share one place, which moves on with each of them. That straightens
 * parallel calls, whose results each name their own call as parent.
 */
interface Place {
  first: number;
  last: number;
  /** The reply's `message.id`. */
  reply?: string;
  /** Its calls that have no result yet. */
  open: Set<string>;
}

export function isClaudeCode(row: Json): boolean {
  return (row.type === "user" || row.type === "assistant") && isObject(row.message);
}

export function readClaudeCode(found: Findings): Reader {
  const places = new Map<unknown, Place>();
  /** The newest place of the main conversation, under "", and of each subagent's. */
  const newest = new Map<string, Place>();
  const reply = new Reply();
  let keepFrom: number | undefined;

  const parentOf = ({ value: row, line }: Row, thread: string): Place | undefined => {
    if (row.subtype === "compact_boundary") return places.get(row.logicalParentUuid) ?? newest.get(thread);
    if (row.parentUuid === null) return undefined;
    if (row.parentUuid !== undefined && !places.has(row.parentUuid)) found.report(line, MISSING_PARENT);
    return places.get(row.parentUuid) ?? newest.get(thread);
  };

  const note = (row: Json, step: Step): void => {
    if (!step.message || (step.subagent && newest.has(""))) return;
    found.live = step.id;
    // A subagent's file has the id of its parent's session, and a fork starts with rows of the one that it left.
    found.session = stringOf(row.sessionId) && `${row.sessionId}${step.subagent ?? ""}`;
  };

  return {
    *read(given): Generator<Step> {
      const { text, value: row } = given;
      if (row.type === "custom-title") found.name = stringOf(row.customTitle);
      if (row.type === "summary" || row.type === "ai-title") found.name ??= stringOf(row.summary ?? row.aiTitle);
      if (places.has(row.uuid) || (!stringOf(row.uuid) && !isClaudeCode(row)))
        return yield* reply.hold(found.step({ parent: undefined, records: [text] }));

      if (!isClaudeCode(row) && objectOf(row.message).role) found.report(given.line, UNKNOWN_TYPE);
      const thread = row.isSidechain === true ? (stringOf(row.agentId) ?? "sidechain") : "";
      const parent = parentOf(given, thread);
      const message = messageOf(row);
      const replyId = row.type === "assistant" ? stringOf(objectOf(row.message).id) : undefined;
      const goesOn = replyId !== undefined && replyId === parent?.reply;
      const answers = message?.content.some((block) => block.type === "tool-result" && parent?.open.has(block.id));
      const isAside = !message || row.isMeta === true;
      const shared = goesOn || answers || (isAside && parent?.open.size) ? parent : undefined;
      let place = shared;

      if (place && goesOn && reply.step?.id === place.first) reply.extend(text, message);
      else {
        const step = found.step({
          name: stringOf(row.uuid),
          parent: parent?.last,
          records: [text],
          time: timeOf(row.timestamp),
          message,
          compacts: row.isCompactSummary === true ? { keepFrom } : undefined,
          subagent: thread || undefined,
        });
        place ??= { first: step.id, last: step.id, reply: replyId, open: new Set() };
        place.last = step.id;
        note(row, step);
        if (reply.step?.id !== place.first) yield* reply.end();
        yield* replyId && step.message ? reply.start(step) : reply.hold(step);
      }

      for (const block of message?.content ?? []) {
        if (block.type === "tool-call") place.open.add(block.id);
        if (block.type === "tool-result") place.open.delete(block.id);
      }
      if (row.subtype === "compact_boundary")
        keepFrom = places.get(objectOf(objectOf(row.compactMetadata).preservedSegment).headUuid)?.first;
      if (stringOf(row.uuid)) places.set(row.uuid, place);
      newest.set(thread, place);
    },
    // Once its calls are all answered, waiting for the next reply would keep the log a whole request behind.
    settle: () =>
      [...newest.values()].some(({ first, last, open }) => first === reply.step?.id && last > first && open.size === 0)
        ? reply.end()
        : [],
    end: () => reply.end(),
  };
}

function messageOf(row: Json): Spoken | undefined {
  // An API error is shown as a reply, but never sent to the model.
  if (!isClaudeCode(row) || row.isApiErrorMessage === true) return undefined;
  const content = apiBlocks(objectOf(row.message).content);
  return row.type === "assistant" ? { role: "assistant", content } : fromUser(content, row);
}

import type { Message } from "@respool/model";
import type { Mark } from "@respool/store";

/** As `lateUntil`: no mark has this number, so it holds until the next one is made. */
export const UNTIL_MARKED = Number.MAX_SAFE_INTEGER;

export function isToolMark({ event }: Mark): boolean {
  return event === "before" || event === "after";
}

/**
 * The marks that belong to a message, and of those the one whose files it pins: a reply has the files from before its
 * first tool, and results have those from after their last. `toolOf` gives the tool's name for a call's id.
 */
export function marksOf(
  { role, content }: Message,
  marks: readonly Mark[],
  toolOf: (id: string) => string | undefined,
): { own: Mark[]; pinned?: Mark } {
  const own: Mark[] = [];
  for (const block of content) {
    if (block.type !== "tool-call" && block.type !== "tool-result") continue;
    const [event, name] = block.type === "tool-call" ? ["before", block.name] : ["after", toolOf(block.id)];
    const free = marks.filter((mark) => mark.event === event && !own.includes(mark));
    // Where hooks give no ids, calls of one tool are paired in order.
    const unnamed = free.filter(({ call }) => !call?.id && call?.name === name).slice(0, 1);
    // A call has several marks if it runs other tools, or if its hooks are installed twice.
    const named = free.filter(({ call }) => call?.id === block.id);
    own.push(...(named.length > 0 ? named : unnamed));
  }
  own.sort((a, b) => a.seq - b.seq);
  if (content.some(({ type }) => type === "tool-call")) return { own, pinned: own[0] };
  if (content.some(({ type }) => type === "tool-result")) return { own, pinned: own.at(-1) };

  const event = role === "user" ? "prompt" : role === "assistant" && !marks.some(isToolMark) ? "end" : undefined;
  const pinned = marks.findLast((mark) => mark.event === event);
  return { own: marks.filter((mark) => mark.event === event), pinned };
}

import type { ChangedPath, RewindReply } from "@respool/client";
import { listed } from "@respool/model/errors";
import { counted, plain } from "./text.ts";

/** What a rewind, an undo or a merge did or would do. */
export type Move = Pick<RewindReply, "messages" | "warnings"> &
  Partial<Pick<RewindReply, "changed" | "skipped" | "authors">> & { conflicts?: { path: string }[] };

const SIGNS: Record<ChangedPath["status"], string> = { added: "+", modified: "~", deleted: "-" };
/** The log credits to `outside` whatever changed between an agent's tools. */
const BY_HAND = "hand";
const MOST_PATHS = 8;

/** A heading with the move's effect, then its paths, and what else the user should know. `self` is Pi's author name. */
export function moveText(heading: string, move: Move, self?: string, most = MOST_PATHS): string {
  const { messages, changed = [], skipped = [], conflicts = [], authors = [], warnings } = move;
  const effects = [
    messages.removed > 0 && `${counted(messages.removed, "message")} out`,
    messages.added > 0 && `${counted(messages.added, "message")} in`,
    changed.length > 0 ? counted(changed.length, "file") : "no files",
  ];
  const others = authors.filter((author) => author !== self).map((author) => (author === "outside" ? BY_HAND : author));
  const lines = [
    `${heading}: ${effects.filter(Boolean).join(", ")}.${others.length > 0 ? ` Takes back work done by ${listed(others)}.` : ""}`,
    ...firstOf(
      changed.map(({ path, status }) => `  ${SIGNS[status]} ${path}`),
      most,
    ),
    ...firstOf(
      conflicts.map(({ path }) => `Conflict: ${path}`),
      most,
    ),
    ...firstOf(
      skipped.map(({ path, reason }) => `Left alone: ${path} (${reason})`),
      most,
    ),
    ...warnings,
  ];
  return lines.map(plain).join("\n");
}

export function firstOf(lines: string[], most = MOST_PATHS): string[] {
  return lines.length <= most ? lines : [...lines.slice(0, most - 1), `  and ${lines.length - most + 1} more`];
}

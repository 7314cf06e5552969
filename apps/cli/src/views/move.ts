import type { RewindBody, RewindReply } from "@respool/client";
import { listed } from "@respool/model/errors";
import { indented } from "../terminal/layout.ts";
import { dim, line, type Text } from "../terminal/text.ts";
import { effectText } from "./op.ts";
import { changedLines, skippedWarnings } from "./paths.ts";

/** What a rewind, an undo or a redo did or would do. */
export type Move = Pick<RewindReply, "changed" | "messages" | "skipped" | "warnings"> & { authors?: string[] };

export function partName(only: RewindBody["only"]): string {
  return only ? `only the ${only}` : "chat and files";
}

/** The heading with the move's effect, at most `most` lines of paths, and the command that may come `next`. */
export function moveLines(heading: Text, move: Move, { most, next }: { most?: number; next?: string } = {}): Text[] {
  const notes = [move.authors?.length ? `Takes back work by ${listed(move.authors)}.` : "", next].filter(Boolean);
  return [
    line`${heading}: ${effectText(move.messages, move.changed.length)}.`,
    ...indented(changedLines(move.changed, most)),
    ...(notes.length > 0 ? [dim(notes.join(" "))] : []),
  ];
}

export function moveWarnings({ warnings, skipped }: Move): Text[] {
  return [...warnings, ...skippedWarnings(skipped)];
}

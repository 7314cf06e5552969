import type { RewindBody, RewindReply } from "@respool/client";
import { listed } from "@respool/model/errors";
import { shellLine } from "@respool/model/shell-line";
import { indented } from "../terminal/layout.ts";
import { dim, line, type Text } from "../terminal/text.ts";
import { type Arrival, effectText } from "./op.ts";
import { changedLines, skippedWarnings } from "./paths.ts";

/** What a rewind, an undo, a merge or the like did or would do. */
export type Move = Pick<RewindReply, "changed" | "messages" | "skipped" | "warnings"> & { authors?: string[] };

export function partName(only: RewindBody["only"]): string {
  return only ? `only the ${only}` : "chat and files";
}

/** Names the step that reverses a command, which ran with `branch` as its `--branch`. */
export function reverseHint(step: "undo" | "redo", branch: string | undefined): string {
  return `To reverse this, run \`${shellLine(["respool", step, ...(branch ? ["--branch", branch] : [])])}\`.`;
}

/** The heading with the move's effect, at most `most` lines of paths, and the command that may come `next`. */
export function moveLines(
  heading: Text,
  move: Move,
  { most, next, added }: { most?: number; next?: string; added?: Arrival } = {},
): Text[] {
  const notes = [move.authors?.length ? `Takes back work by ${listed(move.authors)}.` : "", next].filter(Boolean);
  return [
    line`${heading}: ${effectText(move.messages, move.changed.length, added)}.`,
    ...indented(changedLines(move.changed, most)),
    ...(notes.length > 0 ? [dim(notes.join(" "))] : []),
  ];
}

export function moveWarnings({ warnings, skipped }: Move): Text[] {
  return [...warnings, ...skippedWarnings(skipped)];
}

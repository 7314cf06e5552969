import { type OpSummary, RespoolError, type RewindBody } from "@respool/client";
import { cell } from "../terminal/layout.ts";
import { bold, cyan, dim, joined, line, red, type Text, yellow } from "../terminal/text.ts";
import { moveLines, moveWarnings, partName } from "../views/move.ts";
import { failureLines, warningLine } from "../views/notices.ts";
import { opLines } from "../views/op.ts";
import { counted, opId } from "../views/words.ts";
import type { Preview } from "./preview.ts";

export type Mode = Pick<RewindBody, "before" | "only">;

export interface PickerRow {
  op: OpSummary;
  /** Absent until its dry run has answered. */
  preview: Preview | RespoolError | undefined;
}

interface PickerView {
  rows: PickerRow[];
  /** An index into `rows`. */
  chosen: number;
  mode: Mode;
  /** Where the chosen row is in the whole list. */
  place: string;
}

/** The title, two rules and the keys. */
const FRAME_HEIGHT = 4;
const FILES_WIDTH = "1,000 files".length;

export function listHeight(screenHeight: number): number {
  return Math.max(1, Math.min(20, Math.floor((screenHeight - FRAME_HEIGHT) * 0.6)));
}

export function pickerLines(
  { rows, chosen, mode, place }: PickerView,
  size: { width: number; height: number },
): Text[] {
  const opWidth = size.width - FILES_WIDTH - 5;
  const ops = opLines(
    rows.map(({ op }) => op),
    opWidth,
  );
  const list = rows.map(({ preview }, at) => {
    const text = line`${cell(ops[at] ?? "", opWidth)}  ${filesCell(preview)}`;
    return at === chosen ? line`${cyan("❯")} ${bold(text)}` : line`  ${text}`;
  });
  const room = Math.max(1, size.height - FRAME_HEIGHT - list.length);
  const row = rows[chosen];
  const details = row ? detailLines(row, mode, room).slice(0, room) : [];
  const rule = dim("─".repeat(Math.max(0, size.width - 1)));
  const where = mode.before ? "just before which point?" : "which point?";
  return [
    line`${bold(`Rewind ${partName(mode.only)} to ${where}`)} ${dim(`(${place}, newest first)`)}`,
    rule,
    ...list,
    rule,
    ...details,
    ...Array<Text>(room - details.length).fill(""),
    keysLine(),
  ];
}

function filesCell(preview: PickerRow["preview"]): Text {
  if (!preview) return "";
  if (preview instanceof RespoolError) return red("refused");
  const files = preview.move.changed.length;
  return files === 0 ? dim("same files") : (preview.caution ? yellow : cyan)(counted(files, "file"));
}

function detailLines({ op, preview }: PickerRow, mode: Mode, room: number): Text[] {
  if (!preview) return [dim("Working out what would change…")];
  if (preview instanceof RespoolError) return failureLines(preview);
  const { move, caution } = preview;
  const isNews = caution && !move.warnings.some((warning) => warning.startsWith(caution));
  const warnings = [...(isNews ? [caution] : []), ...moveWarnings(move)].slice(0, 2).map(warningLine);
  const heading = line`${mode.before ? "Just before" : "At"} ${opId(op.id)}`;
  return [...warnings, ...moveLines(heading, move, { most: Math.max(1, room - warnings.length - 2) })];
}

function keysLine(): Text {
  const keys = { "↑↓": "move", enter: "pick", b: "before or at it", o: "only files or chat", esc: "leave" };
  return joined(
    Object.entries(keys).map(([key, does]) => line`${bold(key)} ${dim(does)}`),
    "   ",
  );
}

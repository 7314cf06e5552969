import type { DiffReply } from "@respool/client";
import { cell, widest } from "../terminal/layout.ts";
import { bold, cyan, dim, green, line, red, type Text } from "../terminal/text.ts";
import { counted } from "./words.ts";

const MOST_BAR_WIDTH = 40;

/** A patch for a person: in colour, and without the encoded bytes of binary files. With `isExact` it is byte for byte. */
export function* patchLines(patch: string, isExact = false): Generator<Text> {
  if (patch === "") return;
  const body = patch.replace(/\n$/, "");
  if (isExact) return yield { raw: body };
  let part: "header" | "hunk" | "binary" = "header";
  for (const text of body.split("\n")) {
    if (text.startsWith("diff --git ") || text.startsWith("# ")) part = "header";
    if (part === "binary") continue;
    if (text.startsWith("@@")) {
      part = "hunk";
      yield cyan(text);
    } else if (part === "hunk") yield text.startsWith("+") ? green(text) : text.startsWith("-") ? red(text) : text;
    else if (text === "GIT binary patch") {
      part = "binary";
      yield dim("Binary files differ");
    } else yield bold(text);
  }
}

/** As `git diff --stat`. */
export function* statLines(files: DiffReply["files"], width: number): Generator<Text> {
  if (files.length === 0) return;
  const [insertions, deletions] = [sum(files, "insertions"), sum(files, "deletions")];
  const largest = files.reduce((most, file) => Math.max(most, file.insertions + file.deletions), 1);
  const countWidth = Math.max(String(largest).length, files.some((file) => file.binary) ? "Bin".length : 0);
  const pathWidth = Math.min(widest(files.map((file) => file.path)), Math.floor(width * 0.7));
  const barWidth = Math.max(2, Math.min(MOST_BAR_WIDTH, width - pathWidth - countWidth - 7));
  const bar = (mark: string, count: number): string => mark.repeat(Math.ceil(count * Math.min(1, barWidth / largest)));
  for (const file of files) {
    const lines = file.insertions + file.deletions;
    const count = (file.binary ? "Bin" : String(lines)).padStart(countWidth);
    const path = file.path.length > pathWidth ? `…${file.path.slice(1 - pathWidth).toWellFormed()}` : file.path;
    const bars = lines > 0 ? line` ${green(bar("+", file.insertions))}${red(bar("-", file.deletions))}` : "";
    const gap = file.absent === "withheld" ? "withheld" : file.absent && "purged";
    yield line` ${cell(path, pathWidth)} | ${gap ?? count}${bars}`;
  }
  yield ` ${counted(files.length, "file")} changed, ${counted(insertions, "insertion")}(+), ${counted(deletions, "deletion")}(-)`;
}

function sum(files: DiffReply["files"], field: "insertions" | "deletions"): number {
  return files.reduce((total, file) => total + file[field], 0);
}

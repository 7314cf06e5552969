import type { BlameReply } from "@respool/client";
import { clipped } from "../terminal/layout.ts";
import { cyan, dim, joined, type Text } from "../terminal/text.ts";
import { opId, short, shortName } from "./words.ts";

type Line = BlameReply["lines"][number];

const ORIGINS: Record<Exclude<Line["origin"], "turn">, string> = {
  unprompted: "in no turn",
  outside: "between an agent's tools",
  session: "in another session",
  start: "there when the session began",
  merge: "written by a merge",
  uncaptured: "not captured yet",
};

/** Each run of lines from one change, under a heading with the change, its author and its prompt. */
export function* blameLines({ path, lines, prompts }: BlameReply, width: number): Generator<Text> {
  if (lines.length === 0) yield `${path} is empty.`;
  const digits = String(lines.length).length;
  for (const [index, { line, op, author, prompt, origin, text }] of lines.entries()) {
    if (lines[index - 1]?.op !== op) {
      const why =
        origin === "turn" ? [dim(short(prompt ?? "")), " ", prompts[prompt ?? ""] ?? ""] : dim(ORIGINS[origin]);
      yield clipped(
        joined([op && opId(op), author && origin !== "start" && cyan(shortName(author)), why], "  "),
        width,
      );
    }
    yield [dim(`  ${String(line).padStart(digits)} │`), text && ` ${text}`];
  }
}

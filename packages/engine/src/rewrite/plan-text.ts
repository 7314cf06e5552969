import { type OpId, previewOf, RespoolError } from "@respool/model";
import { UNSAFE } from "@respool/model/unsafe-text";
import type { Said } from "../read/context.ts";
import { tokensOfAll } from "../summary/tokens.ts";

/** Weakest first: of two lines about one unit, the stronger counts. */
export const VERBS = ["pick", "squash", "reword", "drop"] as const;
export type Verb = (typeof VERBS)[number];

export interface PlanLine {
  number: number;
  verb: Verb;
  ref: string;
  text?: string;
}

export interface PlanText {
  /** The range that the plan was written for. */
  range?: string;
  lines: PlanLine[];
}

const HELP = `#
# p, pick    keep it
# d, drop    leave it out, with its file changes; deleting the line does the same
# s, squash  fold it into the line above, as one message
# r, reword  give it new text
#
# Lines can be reordered. A reply and its tool results share one line.
# New text goes after the id, or on the lines below, each starting with ">".
# Without any, squash makes a summary. An empty plan changes nothing.
`;

/** A plan that keeps everything, with one line for each unit. */
export function writePlan(units: readonly Said[][], from: OpId, head: OpId): string {
  const lines = units.map((unit) => {
    const [{ op, role, content }] = unit as [Said];
    const results = unit.length > 1 ? ` (+${unit.length - 1})` : "";
    // The preview comes from recorded text, and this file is opened in a terminal.
    const preview = previewOf(content).replace(UNSAFE, " ").slice(0, 70).toWellFormed();
    return `pick ${op.slice(0, 12)}  # ${`${tokensOfAll(unit)}`.padStart(6)} tokens  ${role}${results}: ${preview}\n`;
  });
  return `${lines.join("")}\n# Range: ${from.slice(0, 16)}..${head.slice(0, 16)}\n${HELP}`;
}

export function readPlan(text: string): PlanText {
  const plan: PlanText = { lines: [] };
  for (const [index, raw] of text.split(/\r?\n/).entries()) {
    const line = raw.trim();
    const last = plan.lines.at(-1);
    plan.range ??= /^# Range: (\S+\.\.\S+)$/.exec(line)?.[1];
    if (line === "" || line.startsWith("#")) continue;
    if (line.startsWith(">")) {
      if (last?.verb !== "reword" && last?.verb !== "squash")
        throw badPlan(index + 1, "only `reword` and `squash` take text");
      const more = raw.trimStart().replace(/^> ?/, "");
      last.text = last.text === undefined ? more : `${last.text}\n${more}`;
      continue;
    }
    const [, word = "", ref, rest = ""] = /^(\S+)\s*(\S+)?\s*(.*)$/s.exec(line) ?? [];
    const verb = VERBS.find((known) => word === known || word === known[0]);
    if (!verb) throw badPlan(index + 1, `"${word.slice(0, 40)}" is not pick, drop, squash or reword`);
    if (ref === undefined || ref.startsWith("#")) throw badPlan(index + 1, "it names no message");
    const hasText = (verb === "reword" || verb === "squash") && rest !== "" && !rest.startsWith("#");
    plan.lines.push({ number: index + 1, verb, ref, text: hasText ? rest : undefined });
  }
  return plan;
}

export function badPlan(line: number, reason: string): RespoolError {
  return new RespoolError(
    "BAD_PLAN",
    `Line ${line} of the plan: ${reason}.`,
    "Correct that line. Nothing was changed.",
  );
}

import type { ReviewReply } from "@respool/client";
import { toPaste } from "@respool/model/shell-line";
import { clipped, indented } from "../terminal/layout.ts";
import type { Output } from "../terminal/output.ts";
import { bold, dim, green, line, red, type Text } from "../terminal/text.ts";
import { outputLines } from "./command-output.ts";
import { patchLines, statLines } from "./diff.ts";
import { section } from "./section.ts";
import { opId, short } from "./words.ts";

/** The verdicts come first, and the diff last. */
export function* reviewLines(review: ReviewReply, output: Output): Generator<Text> {
  const { branch, into, head, authors, prompts, guards, conflicts, files, diff } = review;
  yield line`${green(branch)} at ${opId(head)}${authors.length > 0 ? `, by ${authors.join(", ")}` : ""}, into ${green(into)}`;
  const asked = prompts.map(({ op, text }) =>
    clipped(line`${opId(op)} ${bold(text.replace(/\s+/g, " "))}`, output.width - 2),
  );
  yield* section("Prompts", asked);
  const results = guards.flatMap(({ name, ok, ending, output: printed }) =>
    ok
      ? [line`${green("passed")} ${name}`]
      : [line`${red("failed")} ${name}: ${ending}`, ...indented(outputLines(printed))],
  );
  yield* section("Guards", results, "on the merged files");
  yield* section(
    "Conflicts",
    conflicts.map(({ path }) => red(path)),
    "that the merge would leave",
  );
  yield* section("Approval", approvalLines(review));
  yield "";
  yield* files.length === 0 ? ["No file changes."] : statLines(files, output.width);
  if (diff !== "") yield "";
  yield* patchLines(diff);
}

function approvalLines({ branch, into, head, approval: { required, by, voided } }: ReviewReply): Text[] {
  if (by.length > 0) return [line`${green("approved")} by ${by.join(", ")}`];
  if (!required) return [];
  return [
    line`${red(voided ? "voided by new work" : "needed")}: ${into} is protected`,
    dim(`To approve what you see here, run ${toPaste("respool approve", [branch], ["--head", short(head)])}.`),
  ];
}

import type { VerifyBody, VerifyReply } from "@respool/client";
import { bold, green, line, red, type Text } from "../terminal/text.ts";
import { hintLine } from "./notices.ts";
import { counted, opId, short } from "./words.ts";

type Problem = VerifyReply["problems"][number];

/** Problems that have one hint share it. */
export function* verifyLines(reply: VerifyReply, { rebuild, repair }: VerifyBody): Generator<Text> {
  const { ok, sessions, ops, objects, absent, problems, unlisted, repaired = [] } = reply;
  for (const { message } of repaired) yield line`${bold(green("repaired:"))} ${message}`;
  for (const [index, problem] of problems.entries()) {
    yield line`${bold(red(repair ? "not repaired:" : "problem:"))} ${problem.message}`;
    yield* affectedLines(problem);
    if (problem.hint !== problems[index + 1]?.hint) yield hintLine(problem.hint);
  }
  if (absent > 0) yield `The content of ${counted(absent, "file")} is withheld or purged, which is no damage.`;
  const checked = `${counted(sessions, "session")}, ${counted(ops, "op")} and ${counted(objects, "object")}`;
  const verdict = ok ? green("no problems") : red(counted(problems.length + (unlisted || 0), "problem"));
  const verb = repaired.length > 0 ? "Repaired and checked" : rebuild ? "Rebuilt and checked" : "Checked";
  yield line`${verb} ${checked}: ${verdict}.`;
}

function* affectedLines({ affects = [], otherSessions }: Problem): Generator<Text> {
  for (const { session, points, first, last } of affects) {
    const span = points === 1 ? opId(first) : line`from ${opId(first)} to ${opId(last)}`;
    yield line`  affects ${counted(points, "point")} of session ${short(session)}: ${span}`;
  }
  if (otherSessions) yield `  and ${counted(otherSessions, "more session")}`;
}

import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { RespoolError, toRespoolError } from "@respool/model/errors";
import { shellLine } from "@respool/model/shell-line";
import type { Outcome } from "../command.ts";
import type { Invocation } from "../invocation.ts";
import { pinForMoves } from "../moves/questions.ts";
import { edit, editorOf } from "../terminal/editor.ts";
import { draftPlan, sendPlan } from "./plans.ts";
import { askForWords } from "./reword.ts";

const RANGE_LINE = /^# Range: .*$/m;
const STEP_LINE = /^\s*[^#\s]/m;

/** Has the plan for the messages after `from` edited, and carries it out. If that fails, the edits are kept in a file. */
export async function editPlan(cli: Invocation, from: string): Promise<Outcome> {
  const editor = editorOf(cli);
  // An editor can stay open for long, while agents work and the checkout is switched.
  await pinForMoves(cli);
  const { branches } = await cli.withSession((session, options) => session.branches(options));
  const branch = branches.find(({ current }) => current)?.name;
  const { plan: draft } = await draftPlan(cli, from);

  const dir = await mkdtemp(join(tmpdir(), "respool-rebase-"));
  const file = join(dir, "plan");
  let isKept = false;
  try {
    await writeFile(file, draft);
    await edit(cli, editor, file);
    await writeFile(file, withRangeOf(draft, await readFile(file, "utf8")));
    await askForWords(cli, editor, file);
    return await sendPlan(cli, { plan: await readFile(file, "utf8"), branch });
  } catch (thrown) {
    const edited = await readFile(file, "utf8").catch(() => "");
    isKept = edited !== draft && STEP_LINE.test(edited);
    if (!isKept) throw thrown;
    const { code, message, hint } = toRespoolError(thrown);
    const again = ["respool", "rebase", ...(cli.branch ? ["--branch", cli.branch] : []), "--plan", file];
    const where = `Your plan is kept: to send it again, run \`${shellLine(again)}\`.`;
    // Of a cancellation, only the message is shown.
    throw new RespoolError(code, code === "CANCELLED" ? `${message} ${where}` : message, `${hint} ${where}`);
  } finally {
    if (!isKept) await rm(dir, { recursive: true, force: true });
  }
}

/** The range tells a deleted line from a message that arrived meanwhile, so it is put back if the comments were removed. */
function withRangeOf(draft: string, edited: string): string {
  return RANGE_LINE.test(edited) ? edited : `${edited}\n${RANGE_LINE.exec(draft)?.[0] ?? ""}\n`;
}

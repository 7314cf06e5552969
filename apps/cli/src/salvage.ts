import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { type Failure, RespoolError, stopDaemon } from "@respool/client";
import { counted } from "./views/words.ts";

/** What a repair then derives again or fetches, or what only saves time. */
const MENDED = new Set([
  ..."objects packs documents document_chunks journal sessions session_keys ops positions cells branches".split(" "),
  ..."waiting listed holdings claims sizes large_paths replies guard_results reports".split(" "),
]);

/** What to do about the lost rows of these tables. */
const ADVICE: [tables: RegExp, advice: string][] = [
  [/^(secrets|redactions)$/, "Some placeholders may have lost their values."],
  [/^(absences|erasing|left_alone)$/, "A file that was purged or left alone may be captured again: repeat any purge."],
  [
    /^(folders|checkouts|worktrees|intents)$/,
    "Check that each checkout has its session, and the files that you expect.",
  ],
  [/^(shares|peers|invites|allowed_paths)$/, "Run `respool share` or `respool join` again where you had."],
  [/^(guards|protections|approvals)$/, "Check your guards and protected branches."],
];

type Report = { kept: string; rows: number; incomplete: string[] } | { error: Failure };

/** Stops the daemon, and has a process of its own copy all that can be read of the store into a new file. */
export async function salvageStore(): Promise<string> {
  await stopDaemon();
  const script = fileURLToPath(new URL("./salvage.js", import.meta.url));
  const report = await new Promise<Report>((resolve, reject) => {
    execFile(process.execPath, [script], { windowsHide: true }, (error, stdout) =>
      stdout ? resolve(JSON.parse(stdout) as Report) : reject(error),
    );
  });
  if ("error" in report) throw new RespoolError(report.error.code, report.error.message, report.error.hint);
  const lost = report.incomplete.filter((table) => !MENDED.has(table));
  const message = `${counted(report.rows, "row")} were copied into a new store.db. The damaged one is in ${report.kept}.`;
  const said = [message];
  if (lost.length > 0) said.push(`Some rows of ${lost.join(", ")} could not be read, and nothing else holds them.`);
  for (const [tables, advice] of ADVICE) if (lost.some((table) => tables.test(table))) said.push(advice);
  if (["sessions", "ops"].every((table) => report.incomplete.includes(table)))
    said.push("Whole sessions may be lost, and `gc` would drop their files: look at `respool sessions` first.");
  return said.join(" ");
}

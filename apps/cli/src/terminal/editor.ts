import { spawn } from "node:child_process";
import { once } from "node:events";
import { RespoolError } from "@respool/model/errors";
import { shellLine } from "@respool/model/shell-line";
import { exitCodeOf } from "../child-process.ts";
import type { Invocation } from "../invocation.ts";

const OTHER_WAYS = "Set VISUAL or EDITOR, or use `respool rebase --print-plan <ref>` and then `--plan <file>`.";

/** The user's editor, as a shell command. The default needs a person at a terminal; one that was named may not. */
export function editorOf(cli: Invocation): string {
  const named = process.env.VISUAL?.trim() || process.env.EDITOR?.trim();
  if (named) return named;
  if (cli.interactive) return process.platform === "win32" ? "notepad" : "vi";
  throw new RespoolError("USAGE", "No editor is set, and nobody can be asked here.", OTHER_WAYS);
}

/** Returns once the editor has ended well. What it prints stays out of output that a program reads. */
export async function edit(cli: Invocation, editor: string, file: string): Promise<void> {
  const stdout = cli.out.isTerminal && !cli.json ? "inherit" : 2;
  const child = spawn(`${editor} ${shellLine([file])}`, {
    shell: true,
    cwd: cli.cwd,
    stdio: ["inherit", stdout, "inherit"],
  });
  await once(child, "spawn");
  const exitCode = await exitCodeOf(child);
  if (exitCode === 0) return;
  const message = `The editor \`${editor}\` ended with exit code ${exitCode}, so nothing was changed.`;
  throw new RespoolError(
    "BAD_PLAN",
    message,
    exitCode === 127 ? OTHER_WAYS : "Run `respool rebase -i` to start again.",
  );
}

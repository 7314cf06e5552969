import type { ChildProcess } from "node:child_process";
import { constants } from "node:os";
import { isatty } from "node:tty";

const FORWARDED: NodeJS.Signals[] = ["SIGINT", "SIGQUIT", "SIGTERM", "SIGHUP"];

/**
 * Passes signals on to a child until it ends, and gives its exit code as a shell would: 128 plus the signal that
 * ended it. This process outlasts those signals from here on, so that it can finish its own work.
 */
export function followChild(child: ChildProcess): Promise<number> {
  for (const signal of FORWARDED) {
    // A terminal sends Ctrl-C and Ctrl-\ to the child as well, and many programs take a second as "skip the clean-up".
    const reachesChild = isatty(0) && (signal === "SIGINT" || signal === "SIGQUIT");
    process.on(signal, () => reachesChild || child.kill(signal));
  }
  return new Promise((resolve) => {
    const ended = (): void =>
      resolve(child.signalCode ? 128 + constants.signals[child.signalCode] : (child.exitCode ?? 1));
    if (child.exitCode !== null || child.signalCode !== null) ended();
    else child.once("exit", ended);
  });
}

/** Words as one line that a shell reads back as the same words. */
export function shellLine(words: readonly string[]): string {
  const quoted = (word: string): string =>
    process.platform === "win32" ? `"${word.replaceAll('"', '""')}"` : `'${word.replaceAll("'", "'\\''")}'`;
  return words.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : quoted(word))).join(" ");
}

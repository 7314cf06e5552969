import type { ChildProcess } from "node:child_process";
import { constants } from "node:os";
import { isatty } from "node:tty";

const FORWARDED: NodeJS.Signals[] = ["SIGINT", "SIGQUIT", "SIGTERM", "SIGHUP"];
/** Milliseconds after a child's end in which a signal still counts as meant for it. */
const STRAGGLE = 1000;

/** A child's exit code as a shell gives it: 128 plus the signal that ended it, if one did. */
export function exitCodeOf(child: ChildProcess): Promise<number> {
  return new Promise((resolve) => {
    const ended = (): void => resolve(child.signalCode ? signalExit(child.signalCode) : (child.exitCode ?? 1));
    if (child.exitCode !== null || child.signalCode !== null) ended();
    else child.once("exit", ended);
  });
}

/** Passes signals on to a child. This process outlasts them, to finish its own work; a later one ends it. */
export function forwardSignals(child: ChildProcess): void {
  let endedAt = Number.POSITIVE_INFINITY;
  child.once("exit", () => {
    endedAt = Date.now();
  });
  for (const signal of FORWARDED) {
    // A terminal sends Ctrl-C and Ctrl-\ to the child as well, and many programs take a second as "skip the clean-up".
    const reachesChild = isatty(0) && (signal === "SIGINT" || signal === "SIGQUIT");
    process.on(signal, () => {
      if (Date.now() - endedAt > STRAGGLE) process.exit(signalExit(signal));
      if (!reachesChild) child.kill(signal);
    });
  }
}

function signalExit(signal: NodeJS.Signals): number {
  return 128 + constants.signals[signal];
}

import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import { stripVTControlCharacters } from "node:util";

/** Follows a process: what it has printed so far, and how it ends. */
export function follow(child: ChildProcess) {
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const) {
    child[name]?.setEncoding("utf8").on("data", (text) => {
      output[name] += text;
    });
  }
  child.stdin?.on("error", () => {});
  const done = once(child, "close").then(([code]) => ({ code: code as number | null, ...output }));
  let seen = 0;

  /** Waits until stdout shows this text, styles aside, later than whatever was last waited for. */
  async function printed(text: string) {
    for (let ended = false; ; ) {
      const plain = stripVTControlCharacters(output.stdout);
      const at = plain.indexOf(text, seen);
      if (at >= 0) {
        seen = at + text.length;
        return;
      }
      if (ended || !child.stdout) throw new Error(`It never printed "${text}":\n${plain}${output.stderr}`);
      ended = await Promise.race([once(child.stdout, "data").then(() => false), done.then(() => true)]);
    }
  }

  return { child, done, printed, type: (keys: string) => child.stdin?.write(keys) };
}

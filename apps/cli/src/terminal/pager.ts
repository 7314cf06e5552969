import { spawn } from "node:child_process";
import { once } from "node:events";
import { Output } from "./output.ts";
import type { Lines } from "./text.ts";

/** Prints through the user's pager, as git does, and returns once that has ended. With no pager it just prints. */
export async function page(terminal: Output, lines: Lines): Promise<void> {
  const { RESPOOL_PAGER, PAGER, TERM } = process.env;
  const command = (RESPOOL_PAGER ?? PAGER ?? (TERM === "dumb" ? "" : "less")).trim();
  if (command === "" || command === "cat") return terminal.print(lines);

  // A plain command runs without a shell, so that a missing one shows as a failure to start.
  const shell = /[^\w\s./=+-]|^\w+=/.test(command);
  const [program = command, ...args] = shell ? [command] : command.split(/\s+/);
  const env = { LESS: "FRX", LV: "-c", LESSCHARSET: "utf-8", ...process.env };
  const pager = spawn(program, args, { shell, env, stdio: ["pipe", "inherit", "inherit"] });
  const started = await once(pager, "spawn").catch(() => undefined);
  if (!started) return terminal.print(lines);

  const ended = once(pager, "exit");
  try {
    await new Output(() => pager.stdin, true, { color: terminal.color }).print(lines);
  } finally {
    pager.stdin.end();
    await ended;
  }
}

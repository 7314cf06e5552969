#!/usr/bin/env node
import { toRespoolError } from "@respool/model/errors";
import { CommandFailure } from "./command.ts";
import type { GlobalOptions } from "./global-options.ts";
import { Invocation } from "./invocation.ts";
import { parseCommandLine } from "./parse.ts";
import { flushOutput } from "./terminal/output.ts";
import { failureLines } from "./views/notices.ts";

const EXIT_USAGE = 2;
const EXIT_CANCELLED = 130;

async function main(argv: string[]): Promise<number> {
  const globals: GlobalOptions = {};
  const cli = new Invocation(globals);
  try {
    const action = await parseCommandLine(argv, globals);
    const { reply, lines = [], paged, exitCode = 0 } = await action(cli);
    if (cli.json) await cli.out.json(reply);
    else if (paged && cli.out.isTerminal && globals.pager !== false) {
      const { page } = await import("./terminal/pager.ts");
      await page(cli.out, lines);
    } else await cli.out.print(lines);
    return await exitCode;
  } catch (thrown) {
    const error = toRespoolError(thrown);
    const report = (): Promise<void> => cli.err.print(failureLines(error));
    await (cli.json ? cli.out.json({ error }).catch(report) : report()).catch(() => {});
    if (error instanceof CommandFailure) return error.exitCode;
    return error.code === "USAGE" ? EXIT_USAGE : error.code === "CANCELLED" ? EXIT_CANCELLED : 1;
  }
}

void main(process.argv.slice(2)).then(async (exitCode) => {
  await flushOutput();
  // Work that was cancelled, such as a daemon's start, must not keep the command alive.
  process.exit(exitCode);
});

import { randomUUID } from "node:crypto";
import { statSync } from "node:fs";
import { type Block, type ChangedPath, connect, RespoolError, type SessionClient } from "@respool/client";
import { messageOf, systemCode, toRespoolError } from "@respool/model/errors";
import { shellLine } from "@respool/model/shell-line";
import { CommandFailure } from "../command.ts";
import type { Invocation } from "../invocation.ts";
import { heldWarnings } from "../views/held.ts";
import { type Echo, type Execution, execute } from "./execute.ts";
import { holdLease } from "./lease.ts";

const ATTEMPTS = 3;

export interface ToolRun {
  command: readonly string[];
  /** Defaults to the invocation's. */
  author?: string;
  echo?: Echo;
}

export interface Recorded {
  /** The message with the tool call. */
  call: string;
  /** The message with its result. */
  op: string;
  exitCode: number;
  changed: ChangedPath[];
}

/** Runs a command in the working directory, under a lease, recorded as a tool call and its result. */
export async function recordCommand(cli: Invocation, { command, author, echo }: ToolRun): Promise<Recorded> {
  const { cwd } = cli;
  if (!statSync(cwd, { throwIfNoEntry: false })?.isDirectory()) {
    throw new RespoolError("FOLDER_MISSING", `There is no folder ${cwd} to run in.`, "Name another with `-C`.");
  }
  await cli.pinCurrent();
  const lease = await holdLease(cli, author);
  try {
    const id = `call_${randomUUID().replaceAll("-", "")}`;
    const content: Block[] = [{ type: "tool-call", id, name: "run", input: { command: shellLine(command) } }];
    const call = await cli.withSession((session, options) =>
      session.append({ role: "assistant", content, author }, options),
    );

    const execution = await execute(command, cwd, echo);
    const { exitCode } = execution;
    const result = { role: "tool" as const, content: [resultBlock(id, execution)], author };
    const reply = await persistently(cli, (session) => session.append(result, { idempotencyKey: id })).catch(
      (thrown: unknown) => {
        const { code, message, hint } = toRespoolError(thrown);
        const lost = `The command exited with ${exitCode}, but its result was not recorded. ${message}`;
        throw new CommandFailure({ code, message: lost, hint }, exitCode || 1);
      },
    );
    // A program may be reading standard error as the command's own.
    if (cli.err.isTerminal) await cli.warn(...heldWarnings(reply.held), ...(reply.warnings ?? []));
    return { call: call.op, op: reply.op, exitCode, changed: reply.changed };
  } finally {
    await persistently(cli, (session) => lease.release(session)).catch((error: unknown) =>
      cli.warn(`The lease was not released, and will expire. ${messageOf(error)}`),
    );
  }
}

function resultBlock(id: string, { exitCode, output }: Execution): Block {
  if (exitCode === 0) return { type: "tool-result", id, content: output };
  const separator = output === "" || output.endsWith("\n") ? "" : "\n";
  return { type: "tool-result", id, content: `${output}${separator}[exit code ${exitCode}]`, isError: true };
}

/** Calls whichever daemon serves the home now, with no signal: Ctrl-C on a command must not lose its result. */
async function persistently<T>(cli: Invocation, call: (session: SessionClient) => Promise<T>): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await call(cli.sessionOn(await connect()));
    } catch (error) {
      if (attempt === ATTEMPTS || systemCode(error) !== "DAEMON_UNREACHABLE") throw error;
    }
  }
}

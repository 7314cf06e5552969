import { type ErrorCode, RespoolError, type RewindBody } from "@respool/client";
import type { Invocation } from "../invocation.ts";
import { listSessions } from "../list-sessions.ts";
import { table } from "../terminal/layout.ts";
import { sessionCells } from "../views/sessions.ts";

/** Refusals that `others: "exact"` overrules. */
export const CONFIRMABLE: ErrorCode[] = ["OTHERS_WORK", "GIT_MOVED"];

export function isRefusal(error: unknown, codes: ErrorCode[]): error is RespoolError {
  return error instanceof RespoolError && codes.includes(error.code);
}

/** Makes a move. Where several agents run in the folder, a person is asked in which session. */
export async function askingWhichSession<T>(cli: Invocation, move: () => Promise<T>): Promise<T> {
  try {
    return await move();
  } catch (error) {
    if (!cli.interactive || cli.sessionId || !isRefusal(error, ["AMBIGUOUS_SESSION"])) throw error;
    const [{ choose }, sessions] = await Promise.all([import("../terminal/prompts.ts"), listSessions(cli, cli.cwd)]);
    const labels = table(sessions.map(sessionCells));
    const question = "Several agents are running in this folder. Which session?";
    cli.pin(
      await choose(
        cli,
        question,
        sessions.map(({ id }, at) => [id, labels[at] ?? id]),
      ),
    );
    return move();
  }
}

/** Settles the session for work that takes several calls and ends in a move. */
export async function pinForMoves(cli: Invocation): Promise<void> {
  // A dry run is what tells whether the session is in doubt.
  const probe: RewindBody = { to: "HEAD", only: "chat", dryRun: true };
  await askingWhichSession(cli, () => cli.withSession((session, options) => session.rewind(probe, options)));
  await cli.pinCurrent();
}

/** Sends a rewind. If it is refused until confirmed, a person is told why and asked. */
export async function confirmingRefusals<T>(
  cli: Invocation,
  body: RewindBody,
  send: (body: RewindBody) => Promise<T>,
): Promise<T> {
  try {
    return await send(body);
  } catch (error) {
    if (!cli.interactive || !isRefusal(error, CONFIRMABLE)) throw error;
    // The other session may well be active again by the time that the answer comes.
    await cli.pinCurrent();
    await cli.warn(error.message);
    const { requireYes } = await import("../terminal/prompts.ts");
    if (!body.dryRun) await requireYes(cli, "Rewind all the same?");
    return send({ ...body, others: "exact" });
  }
}

import { type ErrorCode, RespoolError, type RewindBody } from "@respool/client";
import { cancelled, type Invocation } from "../invocation.ts";
import { listSessions } from "../list-sessions.ts";
import { table } from "../terminal/layout.ts";
import { sessionCells } from "../views/sessions.ts";

/** Refusals that `others: "exact"` overrules. */
export const CONFIRMABLE: ErrorCode[] = ["OTHERS_WORK", "GIT_MOVED"];

export function othersOf({ exact, keepOthers }: { exact?: boolean; keepOthers?: boolean }): RewindBody["others"] {
  return exact ? "exact" : keepOthers ? "keep" : undefined;
}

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
    if (!cli.interactive || body.others || !isRefusal(error, CONFIRMABLE)) throw error;
    // The other session may well be active again by the time that the answer comes.
    await cli.pinCurrent();
    await cli.warn(error.message);
    return send({ ...body, others: body.dryRun ? "exact" : await askAboutOthers(cli, error.code) });
  }
}

/** Asks how to go on with a rewind that was refused with `code`. Saying no cancels the command. */
export async function askAboutOthers(cli: Invocation, code: ErrorCode): Promise<RewindBody["others"]> {
  const { choose, requireYes } = await import("../terminal/prompts.ts");
  if (code !== "OTHERS_WORK") return requireYes(cli, "Rewind all the same?").then(() => "exact");
  const answer = await choose(cli, "Rewind all the same?", [
    ["no", "No"],
    ["keep", "Yes, but only my own work"],
    ["exact", "Yes, theirs too"],
  ]);
  if (answer === "keep" || answer === "exact") return answer;
  throw cancelled();
}

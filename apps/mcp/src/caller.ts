import { type Client, type RecordingSummary, RespoolError, type SessionSummary } from "@respool/client";
import { listed } from "@respool/model/errors";

type Agent = RecordingSummary["agent"];

/** What the server was started with. */
export interface Settings {
  cwd: string;
  session?: string;
  author?: string;
}

export interface Request extends Settings {
  clientName: string;
  signal: AbortSignal;
}

export interface Caller {
  session: string;
  author: string;
  /** Which agent it is, if it is being recorded. */
  agent?: Agent;
  /** Says that the session is a guess, which only a call that reads is allowed. */
  doubt?: string;
}

const CLIENT_NAMES: Record<Agent, RegExp> = {
  "claude-code": /^claude[- ]code\b/i,
  codex: /^codex\b/i,
  gemini: /^gemini-cli\b/i,
  opencode: /^opencode\b/i,
  pi: /^pi\b/i,
};

/**
 * Whose session a call is for: the one that was named, else that of the recorded agent that is calling, else the
 * folder's most recently active. One server may outlast several conversations, so ask for each call.
 */
export async function findCaller(client: Client, request: Request, writes: boolean): Promise<Caller> {
  const { cwd, signal } = request;
  const [{ recordings }, { sessions }] = await Promise.all([
    client.recordings({ cwd }, { signal }),
    client.sessions({ cwd }, { signal }),
  ]);
  const callers = possibleCallers(recordings, sessions, request).map(({ session, author, agent }) => ({
    session,
    author: request.author ?? author,
    agent,
  }));
  const stranger = { session: request.session ?? "current", author: request.author ?? authorOf(request.clientName) };
  // A client that matches no recording may still be any agent that is in a tool, under a name that we do not know.
  const busy = request.session ? [] : sessions.filter(({ running }) => running.length > 0);
  const suspects = new Set(
    callers.length > 0
      ? callers.map(({ author, session }) => `${author} in session ${session}`)
      : busy.map(({ id, running }) => `${listed(running)} in session ${id}`),
  );
  const caller = callers[0] ?? stranger;
  if (suspects.size <= 1) return caller;
  const message = `Several agents could be making this call: ${listed([...suspects])}.`;
  if (writes) throw new RespoolError("AMBIGUOUS_SESSION", message, AMBIGUOUS_HINT);
  return { ...caller, doubt: `${message} This is the most recently active session, and may not be yours.` };
}

export const AMBIGUOUS_HINT =
  "Nothing was changed. Call again once the others' tools have ended, or ask the user to start `respool mcp` " +
  "with `--session` and `--author`.";

/** A hook takes a lease around each tool, this one too. Without that, as after a daemon's restart, a running turn tells. */
function possibleCallers(
  recordings: readonly RecordingSummary[],
  sessions: readonly SessionSummary[],
  request: Request,
): RecordingSummary[] {
  const running = recordings.filter(({ running, session }) => running && session.startsWith(request.session ?? ""));
  const ofKind = running.filter(({ agent }) => CLIENT_NAMES[agent].test(request.clientName));
  const named = ofKind.filter(({ author }) => author === request.author);
  const matching = named.length > 0 ? named : ofKind;
  const inTool = matching.filter(({ session, author }) =>
    sessions.some(({ id, running }) => id === session && running.includes(author)),
  );
  return inTool.length > 0 ? inTool : matching;
}

function authorOf(clientName: string): string {
  return (
    clientName
      .replace(/\p{Cc}+/gu, " ")
      .trim()
      .slice(0, 200)
      .toWellFormed() || "mcp"
  );
}

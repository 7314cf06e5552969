import type { ExtensionContext, SessionEntry } from "@earendil-works/pi-coding-agent";
import { within } from "@respool/agents/within";
import { connect, type RewindBody, type RewindReply, type SessionClient } from "@respool/client";
import { systemCode } from "@respool/model/errors";
import { lineOf } from "./context/line.ts";
import type { Extension } from "./extension.ts";
import { landsBefore, MOVE_PATIENCE, rewindAsking } from "./moves.ts";
import { type Bequest, processState } from "./process-state.ts";
import type { Recording } from "./recording.ts";
import { moveText } from "./ui/move-text.ts";
import { say, sayFailure } from "./ui/say.ts";

const CANCEL = { cancel: true };
const WAY_ROUND = "Pi stays where it is. After `/respool tree off` it moves without the files.";

/** Where Pi is about to go. */
interface Landing {
  point: Pick<RewindBody, "to" | "before">;
  /** Pi's entries up to there. */
  branch: SessionEntry[];
  /** No message lies between there and the present leaf. */
  isHere: boolean;
}

/** Moves the session before `/tree` or a fork moves Pi, and cancels those if it cannot. */
export function followNavigation(extension: Extension): void {
  const { pi } = extension;
  /** The rewind for a switch that Pi has not made yet, and may give up: its summary can fail. */
  let unfinished: RewindReply | undefined;

  async function takeBack(recording: Recording): Promise<void> {
    const ifHead = unfinished?.op;
    unfinished = undefined;
    if (!ifHead) return;
    try {
      await within(MOVE_PATIENCE, async (signal) =>
        recording.sessionOn(await connect({ home: recording.home })).undo({ ifHead }, { signal }),
      );
      say(recording.ctx, "Pi did not switch, so Respool has undone its rewind.");
    } catch (error) {
      if (systemCode(error) !== "HEAD_MOVED") sayFailure(recording.ctx, error);
    }
  }

  /** Runs `move` unless there is no checkout. A failure stops Pi only if files were to move. */
  async function beforeSwitch(
    recording: Recording,
    move: (session: SessionClient) => Promise<typeof CANCEL | undefined>,
  ): Promise<typeof CANCEL | undefined> {
    try {
      const session = await recording.reach();
      await takeBack(recording);
      return session && (await move(session));
    } catch (error) {
      // A conversation that was never recorded has no files to restore.
      if (!recording.restoresFiles || recording.ties.size === 0) return undefined;
      sayFailure(recording.ctx, error, WAY_ROUND);
      return CANCEL;
    }
  }

  pi.on(
    "session_before_tree",
    extension.handler(async (recording, { preparation, signal }, ctx) => {
      if (recording.isFollowing) return undefined;
      return beforeSwitch(recording, async (session) => {
        const landing = landingAt(recording, ctx, preparation.targetId, landsBefore);
        if (!landing || (landing.isHere && (await endsWith(session, landing.point.to)))) return undefined;
        unfinished = await rewindAsking(ctx, session, {
          ...landing.point,
          only: recording.restoresFiles ? undefined : "chat",
        });
        signal.addEventListener("abort", () => void takeBack(recording));
        return unfinished ? undefined : CANCEL;
      });
    }, CANCEL),
  );
  pi.on(
    "session_tree",
    extension.handler(async (recording, { newLeafId }, ctx) => {
      const moved = unfinished;
      unfinished = undefined;
      // If the session has not moved, the daemon follows Pi back when it hears the next message.
      await recording.report("rows", moved || recording.isFollowing ? { at: newLeafId } : {});
      recording.storeTies(true);
      // Pi redraws its screen once this has returned.
      if (moved) setImmediate(() => say(ctx, moveText("Rewound", moved, recording.place?.author)));
    }),
  );
  pi.on(
    "session_before_fork",
    extension.handler(async (recording, { entryId, position }, ctx) => {
      const bequest: Bequest = { forkOf: recording.id, restoresFiles: recording.restoresFiles };
      processState().bequest = bequest;
      return beforeSwitch(recording, async (session) => {
        const landing = landingAt(recording, ctx, entryId, () => position !== "at");
        if (!landing) return undefined;
        const { shared } = await session.status();
        const staysInSession =
          shared || Boolean(process.env.RESPOOL_SESSION) || !(await isOwnLine(recording, session, landing));
        if (staysInSession) bequest.session = session.id;
        if (staysInSession && !shared) bequest.author = recording.place?.author;
        if (landing.isHere || !(staysInSession || recording.restoresFiles)) return undefined;
        const only = staysInSession ? (recording.restoresFiles ? undefined : "chat") : "files";
        try {
          unfinished = await rewindAsking(ctx, session, { ...landing.point, only });
          return unfinished ? undefined : CANCEL;
        } catch (error) {
          if (only !== "files" || systemCode(error) !== "BAD_REQUEST") throw error;
          say(ctx, "That point has no record of the files, so they were left alone.", "warning");
          return undefined;
        }
      });
    }, CANCEL),
  );
  pi.on("input", extension.handler(takeBack));
}

/** `undefined` if nothing in the conversation is recorded. */
function landingAt(
  { ties }: Recording,
  { sessionManager }: ExtensionContext,
  id: string,
  isBefore: (entry: SessionEntry) => boolean,
): Landing | undefined {
  const target = sessionManager.getEntry(id);
  if (!target) return undefined;
  const before = isBefore(target);
  const branch = sessionManager.getBranch(id).slice(0, before ? -1 : undefined);
  const lastOp = (entries: SessionEntry[]): string | undefined =>
    ties.get(entries.findLast((entry) => ties.has(entry.id))?.id ?? "");
  const [own, last] = [before ? ties.get(id) : undefined, lastOp(branch)];
  const to = own ?? last ?? ties.get(sessionManager.getEntries().find((entry) => ties.has(entry.id))?.id ?? "");
  if (to === undefined) return undefined;
  const isHere = !before && last === lastOp(sessionManager.getBranch());
  return { point: { to, before: to !== last || undefined }, branch, isHere };
}

async function endsWith(session: SessionClient, op: string): Promise<boolean> {
  return (await session.context({ last: 1 })).messages[0]?.op === op;
}

/** Whether the conversation there is just Pi's entries. Otherwise a copy of them would bring back what was taken back. */
async function isOwnLine(
  { ties }: Recording,
  session: SessionClient,
  { point, branch, isHere }: Landing,
): Promise<boolean> {
  const at = isHere ? undefined : (await session.rewind({ ...point, only: "chat", dryRun: true })).to;
  const { messages } = await session.context({ at });
  const own = new Set(lineOf(branch).flatMap(({ id }) => ties.get(id) ?? []));
  return own.size === messages.length && messages.every(({ op }) => own.has(op));
}

import type { RespoolError, SessionClient } from "@respool/client/browser";
import { useEffect, useState, useSyncExternalStore } from "react";
import { cache, hasCode, noteFailure, refresh } from "./cache.ts";

const RETRY_DELAY = 1000;
/** Between two refreshes, however fast the ops come. */
const REST = 150;

/** An error is a refusal that trying again would not mend, as for a session that is gone. */
export type Connection = "connecting" | "live" | "lost" | RespoolError;

/** Keeps a session's queries fresh from its event stream. A hidden tab lets go, since a browser has six connections. */
export function useEvents(session: SessionClient): Connection {
  const [connection, setConnection] = useState<Connection>("connecting");
  const isHidden = useSyncExternalStore(onVisibility, () => document.hidden);
  useEffect(() => {
    if (isHidden) return;
    const stop = new AbortController();
    void listen(session, stop.signal, setConnection);
    return () => stop.abort();
  }, [session, isHidden]);
  return connection;
}

async function listen(session: SessionClient, signal: AbortSignal, tell: (state: Connection) => void): Promise<void> {
  const refreshSoon = paced(refresh);
  while (!signal.aborted) {
    try {
      const ops = await session.events({}, { signal });
      refreshSoon();
      void cache.refetchQueries({ type: "active", predicate: ({ state }) => state.status === "error" });
      tell("live");
      for await (const _ of ops) refreshSoon();
    } catch (error) {
      noteFailure(error);
      if (hasCode(error, "UNKNOWN_SESSION", "AMBIGUOUS_SESSION", "UNAUTHORIZED", "FORBIDDEN")) return tell(error);
    }
    if (!signal.aborted) tell("lost");
    await sleep(RETRY_DELAY);
  }
}

/** Runs `task` after each call, but one at a time, and once for all the calls that came meanwhile. */
function paced(task: () => Promise<void>): () => void {
  let [isRunning, isDue] = [false, false];
  const run = async (): Promise<void> => {
    isRunning = true;
    while (isDue) {
      isDue = false;
      await task();
      await sleep(REST);
    }
    isRunning = false;
  };
  return () => {
    isDue = true;
    if (!isRunning) void run();
  };
}

function onVisibility(listener: () => void): () => void {
  document.addEventListener("visibilitychange", listener);
  return () => document.removeEventListener("visibilitychange", listener);
}

function sleep(milliseconds: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

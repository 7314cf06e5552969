import type { RecordingRow } from "@respool/store";
import type { Agent } from "@respool/transcripts";
import type { Engine } from "../engine.ts";
import { folderAround } from "../locate.ts";

const DEFAULT_LIMIT = 100;
const ABANDONED_AFTER = 60 * 60_000;

export interface RecordingSummary {
  agent: Agent;
  id: string;
  session: string;
  author: string;
  dir: string;
  active: number;
  running: boolean;
}

/** An agent that crashes never reports its turn's end. One that was only slow takes the turn up again with its next report. */
export function isAbandoned({ clock }: Engine, { active }: Pick<RecordingRow, "active">): boolean {
  return clock() - active > ABANDONED_AFTER;
}

/** Agents' conversations, most recently heard from first. With `cwd`, only those in the checkout that holds it. */
export function recordings(
  engine: Engine,
  { cwd, limit = DEFAULT_LIMIT }: { cwd?: string; limit?: number },
): { recordings: RecordingSummary[] } {
  const { store } = engine;
  const folder = cwd === undefined ? null : (folderAround(engine, cwd)?.id ?? "");
  return {
    recordings: store.recordings.recent(folder, limit).map(({ agent, id, session, author, folder, active, state }) => ({
      agent: agent as Agent,
      id,
      session,
      author,
      dir: store.folders.find(folder)?.dir ?? "",
      active,
      running: state === "running" && !isAbandoned(engine, { active }),
    })),
  };
}

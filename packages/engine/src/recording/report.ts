import type { OpId } from "@respool/model";
import type { Mark } from "@respool/store";
import type { Agent } from "@respool/transcripts";

/** What a running agent's hook or plugin says. `recordBody` in the API's schemas describes each field. */
export interface Report {
  agent: Agent;
  id: string;
  subagent?: string;
  cwd: string;
  event: Mark["event"] | "start" | "rows";
  call?: Mark["call"];
  transcript?: string;
  rows?: { from: number; texts: string[] };
  at?: string | null;
  tell?: "all" | "files";
  session?: string;
  author?: string;
  init?: boolean;
  forkOf?: string;
  resumes?: boolean;
}

export interface Recorded {
  session: string;
  author: string;
  dir: string;
  head: OpId;
  ties: { row: string; op: OpId }[];
  notice: string | null;
}

import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { RespoolError } from "@respool/model/errors";
import type { Place, Resumable } from "../integration.ts";
import type { Row } from "../session-files.ts";
import { writeUnopened } from "../unopened-sessions.ts";
import { codexHome } from "./folders.ts";
import { inheritedRows } from "./rollouts.ts";

export async function resumeCodex(exported: string, place: Place): Promise<Resumable> {
  const [id, timestamp] = [randomUUID(), new Date().toISOString()];
  const lines = exported.split("\n").filter((line) => line.trim() !== "");
  const old = { ...(JSON.parse(lines[0] ?? "{}") as { payload?: Row }).payload };
  const inherited = inheritedRows(old, codexHome(place));
  if (!inherited) {
    const hint = "Resume it where the fork was made, or in another agent, which gets the messages since the fork.";
    throw new RespoolError("BAD_TRANSCRIPT", "This is a fork of a Codex session that is not on this machine.", hint);
  }

  // The rest of the old header ties it to other threads, to an account, and to Codex's index of its rows.
  const { originator = "respool", cli_version = "0.0.0", base_instructions, dynamic_tools } = old;
  const payload = {
    id,
    timestamp,
    cwd: place.dir,
    originator,
    cli_version,
    source: "cli",
    base_instructions,
    dynamic_tools,
  };
  const rows = [
    JSON.stringify({ timestamp, type: "session_meta", payload }),
    ...[...inherited, ...lines].flatMap(carriedOver),
  ];
  const name = `rollout-${timestamp.slice(0, 19).replaceAll(":", "-")}-${id}.jsonl`;
  const transcript = join(codexHome(place), "sessions", ...timestamp.slice(0, 10).split("-"), name);
  writeUnopened(transcript, `${rows.join("\n")}\n`);
  return { id, source: { transcript }, command: ["codex", "resume", id] };
}

/** A row as it was, unless it is a header, or a bare item of the earliest rollouts. */
function carriedOver(line: string): string[] {
  const row = JSON.parse(line) as Row;
  if (row.type === "session_meta" || !row.type) return [];
  return [row.payload ? line : JSON.stringify({ timestamp: new Date(0), type: "response_item", payload: row })];
}

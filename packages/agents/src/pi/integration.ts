import { randomUUID } from "node:crypto";
import { join, resolve } from "node:path";
import type { Integration, Place } from "../integration.ts";
import { withRows } from "../session-files.ts";
import { openedIn, writeUnopened } from "../unopened-sessions.ts";

export const pi: Integration = {
  title: "Pi",
  settings: (place) => [
    {
      file: join(place.global ? agentFolder(place) : join(place.dir, ".pi"), "settings.json"),
      items: [{ path: ["extensions"], value: join(place.dist, "pi.js") }],
    },
  ],
  advice:
    "Start Pi, or run /reload in it. It reads a folder's settings only when started in that very folder, and newer " +
    "versions only once you have told them to trust it.",
  lastRun: (place) => openedIn(sessionFolder(place))[0]?.time,
  async resume(exported, place) {
    const [id, timestamp] = [randomUUID(), new Date().toISOString()];
    const text = withRows(exported, (row) =>
      row.type === "session" ? { ...row, id, timestamp, cwd: place.dir, parentSession: undefined } : undefined,
    );
    const file = join(sessionFolder(place), `${timestamp.replace(/[:.]/g, "-")}_${id}.jsonl`);
    writeUnopened(file, text);
    return { id, source: { rows: text.trimEnd().split("\n") }, command: ["pi", "--session", file] };
  },
};

function agentFolder(place: Place): string {
  return pathIn(place, "PI_CODING_AGENT_DIR") ?? join(place.userHome, ".pi", "agent");
}

function sessionFolder(place: Place): string {
  const name = `--${place.dir.replace(/^[/\\]/, "").replace(/[/\\:]/g, "-")}--`;
  return pathIn(place, "PI_CODING_AGENT_SESSION_DIR") ?? join(agentFolder(place), "sessions", name);
}

/** Pi expands a leading `~` in its variables. */
function pathIn({ env, userHome }: Place, variable: string): string | undefined {
  const path = env[variable];
  return path ? resolve(path.replace(/^~(?=$|\/)/, () => userHome)) : undefined;
}

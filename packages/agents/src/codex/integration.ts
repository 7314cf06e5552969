import { join, sep } from "node:path";
import { hookCommand } from "../hook/command.ts";
import { HOOK_TIMEOUT } from "../hook/named-events.ts";
import type { Integration, Place } from "../integration.ts";
import { openedIn } from "../unopened-sessions.ts";
import { codexHome, hooksFile } from "./folders.ts";
import { HURRIED } from "./hook.ts";
import { resumeCodex } from "./resume.ts";
import { headerOf, tailOf } from "./rollouts.ts";
import { type Handler, HOW_TO_TRUST, trustCheck } from "./trust.ts";

const EVENTS = [
  "SessionStart",
  "UserPromptSubmit",
  "PreToolUse",
  "PostToolUse",
  "SubagentStop",
  "Stop",
  ...HURRIED.events,
];
/** The rollouts of all folders lie together, and only so many of the newest are opened. */
const RECENT = 200;

export const codex: Integration = {
  title: "Codex",
  settings(place) {
    const items = [...handlersFor(place)].map(([event, handler]) => ({
      path: ["hooks", event],
      value: { hooks: [handler] },
    }));
    return [{ file: hooksFile(place), items }];
  },
  advice: HOW_TO_TRUST,
  lastRun,
  checks: (place) => [trustCheck(place, handlersFor(place))],
  resume: resumeCodex,
};

function handlersFor(place: Place): Map<string, Handler> {
  const command = hookCommand("codex", place);
  const timeoutOf = (event: string): number => (HURRIED.events.includes(event) ? HURRIED.timeout : HOOK_TIMEOUT);
  return new Map(EVENTS.map((event) => [event, { type: "command", command, timeout: timeoutOf(event) }]));
}

/** Codex writes to a rollout on opening it, and runs no hook until the first prompt. So only a turn counts as a run. */
function lastRun(place: Place): number | undefined {
  for (const { file } of openedIn(join(codexHome(place), "sessions"), { recursive: true }).slice(0, RECENT)) {
    if (!`${headerOf(file).cwd}${sep}`.startsWith(place.dir + sep)) continue;
    const turn = tailOf(file).findLast(({ type }) => type === "task_started" || type === "task_complete");
    const time = Date.parse(String(turn?.timestamp));
    if (time) return time;
  }
  return undefined;
}

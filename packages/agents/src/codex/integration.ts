import { join, sep } from "node:path";
import { hookCommand } from "../hook/command.ts";
import { HOOK_TIMEOUT } from "../hook/named-events.ts";
import type { Integration, Place } from "../integration.ts";
import { openedIn } from "../unopened-sessions.ts";
import { codexHome, hooksFile } from "./folders.ts";
import { HURRIED } from "./hook.ts";
import { resumeCodex } from "./resume.ts";
import { headerOf } from "./rollouts.ts";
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
  lastRun(place) {
    const rollouts = openedIn(join(codexHome(place), "sessions"), { recursive: true }).slice(0, RECENT);
    return rollouts.find(({ file }) => `${headerOf(file).cwd}${sep}`.startsWith(place.dir + sep))?.time;
  },
  checks: (place) => [trustCheck(place, handlersFor(place))],
  resume: resumeCodex,
};

function handlersFor(place: Place): Map<string, Handler> {
  const command = hookCommand("codex", place);
  const timeoutOf = (event: string): number => (HURRIED.events.includes(event) ? HURRIED.timeout : HOOK_TIMEOUT);
  return new Map(EVENTS.map((event) => [event, { type: "command", command, timeout: timeoutOf(event) }]));
}

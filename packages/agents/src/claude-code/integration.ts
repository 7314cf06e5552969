import { join } from "node:path";
import type { Check } from "@respool/client";
import { parse } from "jsonc-parser";
import { hookCommand } from "../hook/command.ts";
import { HOOK_TIMEOUT } from "../hook/named-events.ts";
import { readText } from "../install/files.ts";
import type { Integration, Place } from "../integration.ts";
import { openedIn } from "../unopened-sessions.ts";
import { configFolder, sessionsFolder } from "./folders.ts";
import { READ_ONLY_TOOLS } from "./hook.ts";
import { resumeClaudeCode } from "./resume.ts";

const TOOL_EVENTS = ["PreToolUse", "PostToolUse", "PostToolUseFailure"];
const OTHER_EVENTS = [
  "SessionStart",
  "UserPromptSubmit",
  "SubagentStart",
  "SubagentStop",
  "Stop",
  "StopFailure",
  "SessionEnd",
];

export const claudeCode: Integration = {
  title: "Claude Code",
  settings(place) {
    // The command is the same for a folder and for the user, and Claude Code runs equal commands once.
    const hooks = [{ type: "command", command: hookCommand("claude-code", place), timeout: HOOK_TIMEOUT }];
    const matcher = `^(?!(${READ_ONLY_TOOLS.join("|")})$)`;
    const items = [
      ...TOOL_EVENTS.map((event) => ({ path: ["hooks", event], value: { matcher, hooks } })),
      ...OTHER_EVENTS.map((event) => ({ path: ["hooks", event], value: { hooks } })),
    ];
    const { local, user } = settingsFiles(place);
    return [{ file: place.global ? user : local, items }];
  },
  advice:
    "Start Claude Code in this folder, or restart it, and accept its question about trusting the folder. Its `/hooks` lists the hooks.",
  lastRun: (place) => openedIn(sessionsFolder(place))[0]?.time,
  checks: hooksSwitchedOff,
  resume: resumeClaudeCode,
};

/** In order of precedence. */
function settingsFiles(place: Place): Record<"local" | "project" | "user", string> {
  return {
    local: join(place.dir, ".claude", "settings.local.json"),
    project: join(place.dir, ".claude", "settings.json"),
    user: join(configFolder(place), "settings.json"),
  };
}

function hooksSwitchedOff(place: Place): Check[] {
  for (const file of Object.values(settingsFiles(place))) {
    const off = (parse(readText(file) ?? "") as { disableAllHooks?: unknown } | null | undefined)?.disableAllHooks;
    if (off === false) break;
    if (off !== true) continue;
    const detail = `${file} sets disableAllHooks, so nothing is recorded.`;
    return [{ name: "claude-code hooks", status: "failed", detail, hint: "Take that setting out." }];
  }
  return [];
}

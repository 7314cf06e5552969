import { join } from "node:path";
import { hookCommand } from "../hook/command.ts";
import type { Integration, Item, Place } from "../integration.ts";
import { openedIn } from "../unopened-sessions.ts";
import { chatsOf, geminiHome } from "./folders.ts";
import { resumeChat } from "./resume.ts";
import { READ_ONLY_TOOLS } from "./tools.ts";

const EVENTS = ["SessionStart", "BeforeAgent", "BeforeTool", "AfterTool", "AfterAgent", "SessionEnd"];

export const gemini: Integration = {
  title: "Gemini CLI",
  settings: (place) => [
    {
      file: join(place.global ? geminiHome(place) : join(place.dir, ".gemini"), "settings.json"),
      items: EVENTS.map((event) => hookFor(event, place)),
    },
  ],
  advice:
    "Gemini CLI runs hooks only in a folder that you trust: answer its question at start-up, or use /permissions. " +
    "Restart it if it is running. /hooks lists the hooks, and shows any that are disabled.",
  lastRun(place) {
    const chats = chatsOf(place);
    // Older versions keep a chat as one JSON document.
    return chats === undefined ? undefined : openedIn(chats, { named: /\.jsonl?$/ })[0]?.time;
  },
  resume: async (exported, place) => resumeChat(exported, place),
};

/** Gemini runs hooks of one name and command once, so it does no harm to have them in both of its settings files. */
function hookFor(event: string, place: Place): Item {
  // PowerShell takes a quoted word as a command only after `&`.
  const command = `${process.platform === "win32" ? "& " : ""}${hookCommand("gemini", place)}`;
  const only = event.endsWith("Tool") && { matcher: `^(?!(${READ_ONLY_TOOLS.join("|")})$)` };
  return { path: ["hooks", event], value: { ...only, hooks: [{ name: "respool", type: "command", command }] } };
}

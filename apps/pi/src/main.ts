import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { registerCommands } from "./commands/register.ts";
import { followLog } from "./context/follow-log.ts";
import { Extension } from "./extension.ts";
import { followNavigation } from "./navigation.ts";
import { processState } from "./process-state.ts";
import { recordEvents } from "./record-events.ts";

/** The Pi extension. Pi calls this anew for each conversation that it opens. */
export default function respool(pi: ExtensionAPI): void {
  const extension = new Extension(pi);

  pi.on("session_start", async (event, ctx) => {
    // Every loaded copy is given the same event, and only the first goes on. Pi may also send it twice.
    const { claimed } = processState();
    if (claimed.has(event)) return;
    claimed.add(event);
    registerCommands(extension);
    await extension.open(ctx, event.reason === "fork");
  });
  recordEvents(extension);
  followLog(extension);
  followNavigation(extension);
}

import { stopDaemon } from "@respool/client";
import type { Definition } from "../command.ts";

export const definition: Definition = {
  summary: "Stop the daemon",
  description: "Stops the home's daemon, and returns once it has ended. The next command starts it again.",
  examples: [["respool stop", "before moving or backing up the home"]],
  async run(cli) {
    const pid = (await cli.cancellable(stopDaemon())) ?? null;
    return { reply: { pid }, lines: [pid === null ? "No daemon is running." : `Stopped the daemon, process ${pid}.`] };
  },
};

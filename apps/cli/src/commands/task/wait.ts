import type { Definition } from "../../command.ts";
import { contentLines } from "../../views/message.ts";
import { endingLine } from "../../views/tasks.ts";

export const definition: Definition<[name: string]> = {
  summary: "Wait until a task has ended, and print its result",
  description:
    "Waits until a task has ended, here or on any peer, and prints its result. It exits 1 if the task failed or " +
    "was cancelled. With --json, the result's blocks are in `content`.",
  arguments: { "<name>": "the task" },
  examples: [["respool task wait audit", "print its result once there is one"]],
  async run(cli, [name]) {
    await cli.pinCurrent();
    const task = await cli.withSession((session, { signal }) => cli.cancellable(session.waitForTask(name, { signal })));
    const { content = [] } = await cli.withSession((session, options) => session.show(task.result ?? task.id, options));
    const lines = [endingLine(task), ...contentLines(content)];
    return { reply: { ...task, content }, lines, exitCode: task.state === "done" ? 0 : 1 };
  },
};

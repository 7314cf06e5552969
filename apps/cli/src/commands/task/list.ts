import type { Definition } from "../../command.ts";
import { taskLines } from "../../views/tasks.ts";

export const definition: Definition = {
  summary: "List the session's tasks",
  description: "Lists the tasks, oldest first, with the state of each and whether its result has been delivered.",
  examples: [["respool task list", "see what is still running"]],
  async run(cli) {
    const reply = await cli.withSession((session, options) => session.tasks(options));
    const lines = reply.tasks.length > 0 ? taskLines(reply.tasks) : ["No tasks. `respool task start` forks one."];
    return { reply, lines };
  },
};

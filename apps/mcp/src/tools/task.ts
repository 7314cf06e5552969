import type { Task } from "@respool/client";
import { z } from "zod";
import { pageOfList, readOn } from "../bounds.ts";
import { badInput, name, offset, words } from "../inputs.ts";
import { type Tool, tool } from "../tool.ts";
import { short } from "../views.ts";

const FIELDS: Record<"start" | "finish" | "list", string[]> = {
  start: ["name", "prompt"],
  finish: ["name", "result", "outcome"],
  list: [],
};

export const task: Tool = tool({
  description:
    "Keep side work on a branch of its own. `start` forks the branch `task/<name>`; it runs nothing, and you stay " +
    "where you are. `finish` adds its result, as one message, to the branch that started it. Its files stay on its " +
    "branch until you `merge` them. `list` gives each task's state.",
  effect: "adds",
  input: {
    action: z.enum(["start", "finish", "list"]),
    name: name.optional().describe("The task. `finish` needs it, and `start` defaults to a number."),
    prompt: words.optional().describe("With `start`: a first user message on its branch."),
    result: words.optional().describe("With `finish`. Defaults to the last reply on its branch."),
    outcome: z.enum(["done", "failed", "cancelled"]).optional().describe("With `finish`. Defaults to `done`."),
    offset,
  },
  onlyReads: ({ action }) => action === "list",
  async run({ action, offset, ...given }, { session, options }) {
    const stray = Object.keys(given).find((field) => !FIELDS[action].includes(field));
    if (stray) throw badInput(`The action \`${action}\` takes no \`${stray}\`.`);
    const { name, prompt, result, outcome } = given;
    if (action === "list") {
      const { items: tasks, next } = pageOfList((await session.tasks(options)).tasks, offset);
      return {
        reply: { tasks, next },
        lines: tasks.length > 0 ? tasks.map(taskLine) : ["No tasks."],
        notes: readOn(next),
      };
    }
    if (action === "start") {
      const reply = await session.startTask({ name, prompt }, options);
      return {
        reply,
        lines: [taskLine(reply)],
        notes: [`To work on it in this folder, \`switch\` to ${reply.branch}.`],
      };
    }
    if (name === undefined) throw badInput("The action `finish` needs the task's `name`.");
    const reply = await session.finishTask(name, { result, outcome }, options);
    return { reply, lines: [taskLine(reply)] };
  },
});

function taskLine({ name, branch, parent, state, result, delivered }: Task): string {
  const fate = delivered ? `is on ${parent}` : `waits for the open tool call on ${parent} to end`;
  return `Task ${name}, on branch ${branch}: ${state}.${result ? ` Its result, ${short(result)}, ${fate}.` : ""}`;
}

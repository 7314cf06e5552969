import type { Task } from "@respool/client";
import { table } from "../terminal/layout.ts";
import { bold, cyan, dim, green, line, red, type Text, yellow } from "../terminal/text.ts";
import { ago } from "./time.ts";
import { shortName } from "./words.ts";

export const TASK_STATES: Record<Task["state"], Text> = {
  running: cyan("running"),
  done: green("finished"),
  failed: red("failed"),
  cancelled: yellow("cancelled"),
};

export function taskLines(tasks: readonly Task[]): Text[] {
  return table(
    tasks.map((task) => [
      bold(shortName(task.name)),
      TASK_STATES[task.state],
      dim(line`started ${ago(task.started)} by ${shortName(task.author)}`),
      task.state === "running" ? line`on ${green(task.branch)}` : line`result ${deliveryText(task)}`,
    ]),
  );
}

export function endingLine(task: Task): Text {
  const state = [task.state === "cancelled" ? "was " : "", TASK_STATES[task.state]];
  return line`Task ${bold(task.name)} ${state}. Its result is ${deliveryText(task)}.`;
}

function deliveryText({ delivered, parent }: Task): Text {
  return delivered ? line`delivered to ${green(parent)}` : line`waiting for an open tool call on ${green(parent)}`;
}

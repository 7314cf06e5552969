import { comparePoints, type OpId, type Outcome, type Point } from "@respool/model";
import type { Log } from "@respool/store";

export interface Task {
  /** The op that started it. */
  id: OpId;
  name: string;
  branch: string;
  /** The branch that gets its result. */
  parent: string;
  author: string;
  started: number;
  state: "running" | Outcome;
  /** The op that holds its result. */
  result: OpId | null;
  /** Whether that has reached the parent. It waits while a tool call is open there. */
  delivered: boolean;
}

/** A session's tasks, oldest first. If two replicas ended one at the same time, the same ending counts on both. */
export function tasksOf({ history, index }: Log): Task[] {
  const points: Point[] = [...index.ofKinds(["task.started", "task.finished", "task.delivered"])].map((id) =>
    history.point(id),
  );
  const tasks = new Map<OpId, Task>();
  for (const { id, branch, author, time } of points.sort(comparePoints)) {
    const { kind, body } = history.reading(id);
    const task = "task" in body ? tasks.get(body.task) : undefined;
    if (kind === "task.started") {
      const { name, parent } = body;
      tasks.set(id, {
        id,
        name,
        branch,
        parent,
        author: author ?? "",
        started: time ?? 0,
        state: "running",
        result: null,
        delivered: false,
      });
    } else if (kind === "task.finished" && task?.result === null)
      Object.assign(task, { state: body.outcome, result: id });
    else if (kind === "task.delivered" && task) task.delivered = true;
  }
  return [...tasks.values()].sort((a, b) => a.started - b.started);
}

import * as api from "@respool/client/api";
import { finishTask, startTask, tasks } from "@respool/engine";
import type { Router } from "../router.ts";

export function taskRoutes(router: Router): void {
  router.addToSession(
    {
      name: "tasks",
      method: "GET",
      path: "tasks",
      access: "read",
      summary: "List background tasks",
      reply: api.tasksReply,
    },
    (scope) => tasks(scope),
  );
  router.addToSession(
    {
      name: "startTask",
      method: "POST",
      path: "tasks",
      access: "write",
      summary: "Fork a branch for background work",
      input: api.startTaskBody,
      reply: api.taskReply,
    },
    (scope, { call, input }) => startTask(scope, call, input),
  );
  router.addToSession(
    {
      name: "finishTask",
      method: "POST",
      path: "tasks/:task/finish",
      access: "read",
      summary: "End a task, and deliver its result to the parent",
      input: api.finishTaskBody,
      reply: api.taskReply,
    },
    (scope, { call, input, params }) => finishTask(scope, call, params.task ?? "", input),
  );
}

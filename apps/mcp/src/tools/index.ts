import type { Tool } from "../tool.ts";
import { blame, brief } from "./audit.ts";
import { branch, merge, resolve, switchTo } from "./branches.ts";
import { checkpoint } from "./checkpoint.ts";
import { context } from "./context.ts";
import { redo, revert, rewind, undo } from "./go-back.ts";
import { diff, log, show, status } from "./look-back.ts";
import { review } from "./review.ts";
import { task } from "./task.ts";
import { compact, drop, pin, unpin } from "./trim.ts";
import { worktree } from "./worktree.ts";

/** Every tool, by the name of its command. To add one, define it with `tool`, and name it here and in docs/agents/mcp.md. */
export const TOOLS: Record<string, Tool> = {
  status,
  checkpoint,
  log,
  show,
  diff,
  blame,
  brief,
  context,
  rewind,
  revert,
  undo,
  redo,
  branch,
  switch: switchTo,
  review,
  merge,
  resolve,
  compact,
  drop,
  pin,
  unpin,
  task,
  worktree,
};

import { spawnSync } from "node:child_process";
import type { Tool } from "./tool.ts";

/** `undefined` if the program is not on PATH. */
export function versionOf(program: string): string | undefined {
  const { status, stdout } = spawnSync(program, ["--version"], { encoding: "utf8" });
  return status === 0 ? (/\d+(\.\d+)+/.exec(stdout)?.[0] ?? stdout.trim()) : undefined;
}

/** The programs that a tool needs, and that are not installed. */
export function lackedBy({ needs }: Tool): string[] {
  return needs.filter((program) => versionOf(program) === undefined);
}

import { type SpawnSyncOptions, spawnSync } from "node:child_process";

/** Runs a program to its end, and gives its stdout. If it fails, the error holds all that it printed. */
export function bytesOf([program = "", ...args]: string[], options?: SpawnSyncOptions): Buffer {
  const { error, status, signal, stdout, stderr } = spawnSync(program, args, { maxBuffer: Infinity, ...options });
  if (status === 0) return stdout as Buffer;
  const reason = error?.message ?? signal ?? `exit code ${status}`;
  throw new Error(`\`${[program, ...args].join(" ")}\` failed: ${reason}\n${stdout ?? ""}${stderr ?? ""}`.trimEnd());
}

export function textOf(command: string[], options?: SpawnSyncOptions): string {
  return bytesOf(command, options).toString().trimEnd();
}

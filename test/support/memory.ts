import { readFileSync } from "node:fs";
import type { Client } from "@respool/client";

/** Flags for a daemon that dies if it keeps more than 96 MB on its heap. */
export const SMALL_HEAP = ["--max-old-space-size=96"];

/** The most memory that a daemon has had at once, in bytes. Linux only. */
export async function peakMemory(client: Client) {
  const status = readFileSync(`/proc/${(await client.health()).pid}/status`, "utf8");
  return Number(/VmHWM:\s*(\d+)/.exec(status)?.[1]) * 1024;
}

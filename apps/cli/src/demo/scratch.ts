import { mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Client, connect, stopDaemon } from "@respool/client";

/** A new temporary folder that holds these files. */
export function scratchFolder(files: Record<string, string> = {}): string {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), "respool-demo-")));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(dir, name), text);
  return dir;
}

/** Stands in for another machine: a daemon with a home of its own, and a place for a folder. All go once `use` ends. */
export async function withScratchDaemon<T>(use: (client: Client, dir: string) => Promise<T>): Promise<T> {
  const root = scratchFolder();
  const home = join(root, "home");
  try {
    return await use(await connect({ home }), join(root, "shop"));
  } finally {
    await stopDaemon(home);
    rmSync(root, { recursive: true, force: true });
  }
}

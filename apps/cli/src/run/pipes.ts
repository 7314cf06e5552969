import { execFileSync } from "node:child_process";
import { constants, mkdtempSync, openSync, rmSync } from "node:fs";
import { Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";

export interface Pipe {
  reader: Socket;
  /** The file descriptor to hand to a child. */
  writer: number;
}

/**
 * Real pipes for a child's standard output and error, or none where they cannot be made. What Node calls a pipe is a
 * socket, and on Linux a script cannot open that as `/dev/stdout` or `/dev/stderr`.
 */
export function realPipes(): Pipe[] {
  if (process.platform !== "linux") return [];
  let folder: string | undefined;
  try {
    folder = mkdtempSync(join(tmpdir(), "respool-run-"));
    const paths = [join(folder, "out"), join(folder, "err")];
    execFileSync("mkfifo", paths, { stdio: "ignore" });
    return paths.map((path) => {
      const fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
      const writer = openSync(path, constants.O_WRONLY);
      return { reader: new Socket({ fd, readable: true, writable: false }), writer };
    });
  } catch {
    return [];
  } finally {
    if (folder) rmSync(folder, { recursive: true, force: true });
  }
}

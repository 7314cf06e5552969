import { bytesOf } from "../../scripts/lib/output.ts";

/** A real project's states, oldest first. */
export interface History {
  name: string;
  steps: Step[];
  /** For each line of a file of the last step, the index of the step that wrote it, with no help from Respool. */
  blame?(path: string): number[];
}

export interface Step {
  /** A short name, such as a commit id or a version. */
  label: string;
  message: string;
  /** Writes this step's original files into an empty folder, with no help from Respool. */
  extract(dir: string): void;
}

/** Unpacks an archive with its permission bits as they are, whatever the umask. */
export function untar(archive: string, dir: string, ...flags: string[]): void {
  bytesOf(["tar", "-xpf", archive, "--no-same-owner", "-C", dir, ...flags]);
}

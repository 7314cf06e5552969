import type { Scratch } from "../../../scripts/lib/scratch.ts";

/** A way to checkpoint a folder: Respool, or a peer. */
export interface Tool {
  name: string;
  /** Makes an empty store for `dir`, outside it. */
  open(dir: string, scratch: Scratch): Promise<Recorder>;
}

/** One tool's store for one folder. A point is whatever the tool calls a checkpoint. */
export interface Recorder {
  /** Stores the whole folder. It comes before any other call. */
  firstCapture(): Promise<void>;
  checkpoint(): Promise<string>;
  /** Stores the present, so that nothing is lost, then puts the files back as at `point`. */
  rewind(point: string): Promise<void>;
  /** The files and symlinks stored last. */
  paths(): Promise<string[]>;
  read(point: string, path: string): Promise<Uint8Array>;
  /** Ends its processes, and removes the store. */
  close(): Promise<void>;
}

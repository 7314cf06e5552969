import type { Scratch } from "../../../scripts/lib/scratch.ts";

/** A way to checkpoint a folder: Respool, or a peer. */
export interface Tool {
  name: string;
  /** The programs that it needs on PATH. */
  needs: string[];
  /** Makes an empty store for `dir`. */
  open(dir: string, scratch: Scratch): Promise<Recorder>;
}

/** One tool's store for one folder. A point is whatever the tool calls a checkpoint. */
export interface Recorder {
  /** The folder that holds the store. Respool's is its home. */
  store: string;
  /** Stores the whole folder. It comes before any other call. */
  firstCapture(): Promise<void>;
  checkpoint(): Promise<string>;
  /** Stores the present, so that nothing is lost, then puts the files back as at `point`. */
  rewind(point: string): Promise<void>;
  /** The files and symlinks stored last. */
  paths(): Promise<string[]>;
  read(point: string, path: string): Promise<Uint8Array>;
  /** Throws if the tool is not working in the way that its name says. */
  check?(): Promise<void>;
  /** Ends its processes. The store goes with the scratch folder, so that no later timing pays for its removal. */
  close(): Promise<void>;
}

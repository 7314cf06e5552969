import type { Check, RecordBody } from "@respool/client";

export type Agent = RecordBody["agent"];

/** Where an agent runs, and how it reaches Respool. All paths are absolute. */
export interface Place {
  /** The checkout, or the working directory outside one. */
  dir: string;
  /** Whether the agent's settings are the user's own, for every folder. */
  global: boolean;
  /** The user's own folder. */
  userHome: string;
  /** For the variables that move an agent's folders. */
  env: Record<string, string | undefined>;
  /** Respool's home. */
  home: string;
  node: string;
  /** Respool's built files. */
  dist: string;
}

/** One more item in the list at `path` of a JSON file. */
export interface Item {
  path: string[];
  value: unknown;
}

/** What `install` does to one file: it adds items to the user's settings, or writes a file of its own. */
export type Setting = { file: string; items: Item[] } | { file: string; text: string };

/** A native session that is ready for its agent. */
export interface Resumable {
  /** The agent's id for it, which is new. */
  id: string;
  /** Its file, if the agent's reports name one, and otherwise its rows. */
  source: { transcript: string } | { rows: string[] };
  /** Starts the agent on it, in the checkout. */
  command: string[];
}

/** All that Respool knows of how to plug into one agent, besides its hooks or its plugin. */
export interface Integration {
  title: string;
  settings(place: Place): Setting[];
  /** What the user must do or know before recording starts. */
  advice: string;
  /** When the agent last wrote a session for this folder, if that can be told. */
  lastRun(place: Place): number | undefined;
  /** What else `doctor` can find out. */
  checks?(place: Place): Check[];
  /** Makes a new native session of an export. It never touches an existing one. */
  resume(exported: string, place: Place): Promise<Resumable>;
}

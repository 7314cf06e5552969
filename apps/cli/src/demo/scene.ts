import type { Invocation } from "../invocation.ts";
import type { Text } from "../terminal/text.ts";
import { short } from "../views/words.ts";

/** Columns that a scene fills at most. */
export const MOST_WIDTH = 110;

export type Say = (...lines: Text[]) => Promise<void>;

/** A command for the reader to try. */
export interface Suggestion {
  purpose: string;
  args: string[];
}

export interface SceneReport {
  /** What happened, for `--json`. */
  facts: { session: string } & Record<string, unknown>;
  next: Suggestion[];
}

/** One part of the demo. It works in scratch folders of its own, and shows only what it reads back. */
export interface Scene {
  title: string;
  play(cli: Invocation, say: Say): Promise<SceneReport>;
}

/** Options that take a suggested command to a scene's folder, also where RESPOOL_SESSION would point elsewhere. */
export function optionsFor(cli: Invocation, dir: string, session: string): string[] {
  return ["-C", dir, ...(cli.sessionId ? ["--session", short(session)] : [])];
}

/** An agent's turns have captures with no edits. A path that changes in this many in a row has some other writer. */
const NOISY_STREAK = 10;
const MAX_TRACKED = 1000;

/** Notices paths that change all the time, such as a dev server's log. */
export class Noise {
  #streaks = new Map<string, number>();

  captured(changed: Iterable<string>): void {
    const streaks = new Map<string, number>();
    for (const path of changed) if (streaks.set(path, 1 + (this.#streaks.get(path) ?? 0)).size === MAX_TRACKED) break;
    this.#streaks = streaks;
  }

  paths(): string[] {
    return [...this.#streaks].filter(([, streak]) => streak >= NOISY_STREAK).map(([path]) => path);
  }
}

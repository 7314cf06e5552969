import { RespoolError } from "@respool/model";

const ATTEMPTS = 4;

/** Thrown from inside a checkout's turn, to have slow work done outside it before the next attempt. */
export class Pending extends Error {
  readonly run: () => Promise<void>;

  constructor(run: () => Promise<void>) {
    super("Work is pending.");
    this.run = run;
  }
}

/** Attempts until nothing is pending. Each attempt looks at the files afresh, so it acts only on a tree that was checked. */
export async function afterPending<T>(attempt: () => Promise<T>): Promise<T> {
  for (let count = 1; ; count++) {
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof Pending)) throw error;
      if (count === ATTEMPTS) {
        const hint = "Try again when nothing is writing here. `respool status` names paths that change all the time.";
        throw new RespoolError("FILE_CHANGED", "The files changed each time that the guards ran.", hint);
      }
      await error.run();
    }
  }
}

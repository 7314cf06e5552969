import { FileChanged } from "@respool/checkout";

const ATTEMPTS = 3;

/** Runs a capture and a move again if the disk changed between the two. */
export async function retrying<T>(attempt: () => Promise<T>): Promise<T> {
  for (let count = 1; ; count++) {
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof FileChanged) || count === ATTEMPTS) throw error;
    }
  }
}

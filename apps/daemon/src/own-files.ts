import { statSync } from "node:fs";
import { systemCode } from "@respool/model";

/**
 * Gives a way to ask whether any of these files has been deleted, or has given its name to another, since now.
 * An inode can be given out again once it is free, so unless the files are held open, pass `withTimes`.
 */
export function watchReplacement(files: (string | URL)[], withTimes = false): () => boolean {
  const identify = (file: string | URL): number | string | undefined => {
    try {
      const { ino, mtimeMs, birthtimeMs } = statSync(file);
      return withTimes ? `${ino} ${mtimeMs} ${birthtimeMs}` : ino;
    } catch (error) {
      if (systemCode(error) === "ENOENT" || systemCode(error) === "ENOTDIR") return undefined;
      throw error;
    }
  };
  const first = files.map(identify);
  return () => files.some((file, index) => identify(file) !== first[index]);
}

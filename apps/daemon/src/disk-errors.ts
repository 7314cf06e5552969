import { toRespoolError } from "@respool/model";

const OF_THE_DISK = ["STORE_FAILED", "STORE_DAMAGED", "READ_FAILED", "WRITE_FAILED"];

/**
 * Almost any timer or socket event reads the store, and any read can fail. Nothing has then been acknowledged, and the
 * next request reports the fault, so the daemon logs it and goes on. Any other stray error still ends the process.
 * Gives the function that ends this.
 */
export function outliveDiskErrors(): () => void {
  const hear = (error: unknown): void => {
    console.error(error);
    if (!OF_THE_DISK.includes(toRespoolError(error).code)) process.exit(1);
  };
  // On a full disk the log cannot be written either, and logging that would never end.
  const ignore = (): void => {};
  process.on("uncaughtException", hear);
  for (const stream of [process.stdout, process.stderr]) stream.on("error", ignore);
  return () => {
    process.off("uncaughtException", hear);
    for (const stream of [process.stdout, process.stderr]) stream.off("error", ignore);
  };
}

import { RespoolError } from "@respool/model/errors";

/** Gives up on the daemon after `patience` milliseconds, whether or not `work` heeds its signal. */
export async function within<T>(patience: number, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const cancel = new AbortController();
  let timer: NodeJS.Timeout | undefined;
  const overdue = new Promise<never>((_, reject) => {
    timer = setTimeout(() => {
      const message = `The daemon did not answer within ${patience} ms.`;
      reject(new RespoolError("DAEMON_UNREACHABLE", message, "Run `respool doctor`."));
      cancel.abort();
    }, patience);
  });
  try {
    return await Promise.race([work(cancel.signal), overdue]);
  } finally {
    clearTimeout(timer);
  }
}

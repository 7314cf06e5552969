import assert from "node:assert/strict";
import { fork } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { clientOf } from "../../packages/client/src/connect.ts";
import type { SessionClient } from "../../packages/client/src/session-client.ts";
import type { Scratch } from "../../scripts/lib/scratch.ts";

export const BARE_ROUTE = "A bare Fastify route";
/** Enough appends for the bare route's write-ahead log to reach its full size. Until then each of its syncs costs more. */
export const BARE_WARM_UPS = 1200;

/** Starts the process of `append-bare.ts`. Its session takes only `append`. */
export async function startBareRoute(scratch: Scratch): Promise<{ session: SessionClient; close(): Promise<void> }> {
  const bare = fork(new URL("./append-bare.ts", import.meta.url), [join(scratch.folder("bare"), "bare.db")]);
  const ended = once(bare, "exit");
  const [port] = await Promise.race([once(bare, "message"), ended.then(() => assert.fail("The bare route ended."))]);
  return {
    session: clientOf({ url: `http://127.0.0.1:${port}`, token: "none", pid: bare.pid ?? 0 }).session("bare"),
    async close() {
      bare.disconnect();
      await ended;
    },
  };
}

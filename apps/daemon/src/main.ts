import { parseArgs } from "node:util";
import { defaultHome } from "@respool/client/home";
import type { LaunchReport } from "@respool/client/launch";
import { toRespoolError } from "@respool/model";
import { optimiseOnlyHotWasm } from "@respool/sync";
import { startDaemon } from "./daemon.ts";
import { limitHeapGrowth } from "./heap-growth.ts";
import { keepCodeWarm } from "./warm-code.ts";

/** Tells whoever spawned the daemon how the start went. They may have gone already. */
function report(message: LaunchReport): Promise<unknown> {
  return new Promise((resolve) => (process.send ? process.send(message, resolve) : resolve(undefined)));
}

/** Runs the daemon, and ends the process with it. `started` is called just before it reports that it is ready. */
export async function main(started: () => void): Promise<never> {
  try {
    const { values } = parseArgs({
      options: { host: { type: "string" }, port: { type: "string" }, foreground: { type: "boolean" } },
    });
    const port = values.port === undefined ? undefined : Number(values.port);
    const daemon = await startDaemon({ home: defaultHome(), host: values.host, port, foreground: values.foreground });
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, daemon.stop);
    started();
    // V8 rejects cached code, Node's own too, once one of its flags has changed. So they change last.
    optimiseOnlyHotWasm();
    limitHeapGrowth();
    keepCodeWarm();
    await report({ ready: daemon.info });
    await daemon.ended;
    process.exit(0);
  } catch (error) {
    const failure = toRespoolError(error);
    if (failure.code === "INTERNAL" || !process.connected) console.error(error);
    await report({ error: failure.toJSON() });
    process.exit(1);
  }
}

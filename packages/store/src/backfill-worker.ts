import { existsSync } from "node:fs";
import { parentPort, workerData } from "node:worker_threads";
import { Database } from "./database.ts";

const path = workerData as string;

parentPort?.on("message", (order: "copy" | "end") => {
  if (order === "end") return parentPort?.close();
  // Opening a store that has been deleted would make a new one.
  if (existsSync(path)) copy();
  parentPort?.postMessage("done");
});

function copy(): void {
  const database = new Database(path);
  try {
    database.exec("PRAGMA synchronous = FULL; PRAGMA checkpoint_fullfsync = ON; PRAGMA wal_checkpoint(PASSIVE)");
  } finally {
    database.close();
  }
}

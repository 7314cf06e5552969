import { constants } from "node:os";

// A process that a signal ends runs no `exit` listeners.
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
  process.once(signal, () => process.exit(128 + constants.signals[signal]));
}

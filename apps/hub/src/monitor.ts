import { RespoolError } from "@respool/model";
import type { FastifyBaseLogger } from "fastify";
import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from "prom-client";
import { Outage } from "./storage/outage.ts";

const SECONDS = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5];

/** A hub's log and metrics. Neither ever gets a token or any of a session's content, and metrics get no ids. */
export class Monitor {
  readonly log: FastifyBaseLogger;
  readonly registry = new Registry();
  readonly #ops = new Counter(this.#named("ops_total", "Ops stored."));
  readonly #commits = new Histogram({ ...this.#named("commit_seconds", "Time to store a change."), buckets: SECONDS });
  readonly #bytes = this.#counter("object_bytes_total", "Bytes of objects from daemons and to them.", "direction");
  readonly #refusals = this.#counter("refusals_total", "Connections closed for a cause.", "code");
  readonly #requests = this.#counter("requests_total", "HTTP requests.", "route", "status");
  readonly #lost = this.#counter("lost_objects_total", "Objects found missing or damaged.");

  constructor(log: FastifyBaseLogger) {
    this.log = log;
    collectDefaultMetrics({ register: this.registry });
  }

  gauge(name: string, help: string, value: () => number): void {
    const gauge: Gauge = new Gauge({ ...this.#named(name, help), collect: () => gauge.set(value()) });
  }

  stored(ops: number, seconds: number): void {
    this.#ops.inc(ops);
    this.#commits.observe(seconds);
  }

  moved(direction: "in" | "out", bytes: number): void {
    this.#bytes.inc({ direction }, bytes);
  }

  answered(route: string, status: number): void {
    this.#requests.inc({ route, status });
  }

  lost(session: string, count: number): void {
    this.#lost.inc(count);
    this.log.error({ session, count }, "objects are missing or damaged, and will be asked for again");
  }

  refused(error: unknown, where: object): void {
    // Any other error's text may quote what a peer sent.
    const code = error instanceof RespoolError ? error.code : "BAD_PEER";
    this.#refusals.inc({ code });
    this.log.warn({ ...where, code, ...(error instanceof Outage && { reason: error.reason }) }, "closing a connection");
  }

  #counter(name: string, help: string, ...labelNames: string[]): Counter {
    return new Counter({ ...this.#named(name, help), labelNames });
  }

  #named(name: string, help: string): { name: string; help: string; registers: Registry[] } {
    return { name: `respool_hub_${name}`, help, registers: [this.registry] };
  }
}

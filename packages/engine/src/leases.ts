import { randomBytes } from "node:crypto";
import type { Credit } from "./call.ts";

export interface Lease {
  id: string;
  author: string;
  session: string;
  /** Null in a session without a checkout. */
  folder: string | null;
  expires: number;
}

/** Who is running a tool, and where. Leases live in memory: a restart ends them all. */
export class Leases {
  readonly #held = new Map<string, { lease: Lease; timer: NodeJS.Timeout }>();

  /** Starts a lease, or renews the one with this id. `expire` must see that it ends. */
  hold(
    holder: Omit<Lease, "id" | "expires"> & { id?: string },
    seconds: number,
    expire: (lease: Lease) => void,
  ): Lease {
    const lease = {
      ...holder,
      id: holder.id ?? randomBytes(12).toString("hex"),
      expires: Date.now() + Math.ceil(seconds * 1000),
    };
    this.end(lease.id);
    this.#held.set(lease.id, { lease, timer: setTimeout(expire, seconds * 1000, lease).unref() });
    return lease;
  }

  find(id: string): Lease | undefined {
    return this.#held.get(id)?.lease;
  }

  end(id: string): void {
    clearTimeout(this.#held.get(id)?.timer);
    this.#held.delete(id);
  }

  /** Oldest first. */
  all(): Lease[] {
    return [...this.#held.values()].map(({ lease }) => lease);
  }

  in(folder: string): Lease[] {
    return this.all().filter((lease) => lease.folder === folder);
  }

  /** While a tool runs in the folder, changes are its holder's; the caller's own lease comes first. Else they are `otherwise`'s. */
  creditFor(folder: string, caller: Credit, otherwise: Credit): Credit {
    const leases = this.in(folder);
    const holder =
      leases.find(({ author, session }) => author === caller.author && session === caller.session) ?? leases.at(-1);
    return holder ? { author: holder.author, session: holder.session } : otherwise;
  }

  close(): void {
    for (const id of this.#held.keys()) this.end(id);
  }
}

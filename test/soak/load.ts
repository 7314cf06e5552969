import type { Client } from "@respool/client";

/** Sends one request under a name, by which it is counted. It rejects once the daemon has been killed. */
export type Send = <T>(name: string, request: () => Promise<T>) => Promise<T>;

/** Some work for a daemon, with its own account of what must survive a kill. */
export interface Load {
  /** Each is one client, which is called again and again until it rejects. Whichever can send `aim` does so first. */
  clients(client: Client, send: Send, aim?: string): (() => Promise<void>)[];
  /** Called while no daemon runs. */
  editWhileDown?(): void;
  /** Called once a new daemon is ready. With `all`, it reads back every point, and not only the new ones. */
  check?(client: Client, all: boolean): Promise<void>;
}

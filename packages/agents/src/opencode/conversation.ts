import type { Moment } from "../reporter.ts";
import type { Info, Part } from "./host.ts";
import type { Lineage } from "./lineage.ts";
import { isUnderWay, Mirror } from "./mirror.ts";

/** Reports a moment after all earlier ones of its conversation, and gives the notice, if any. It never rejects. */
export type Send = (moment: Omit<Moment, "agent" | "cwd">) => Promise<string | undefined>;

/** Turns what happens in one of OpenCode's sessions into moments. Each takes the rows as they are when it happens. */
export class Conversation {
  readonly mirror = new Mirror();
  readonly #lineage: Lineage;
  readonly #send: Send;
  /** The tool of each call that has been reported as begun, and not as ended. */
  readonly #running = new Map<string, string>();
  /** OpenCode says `idle` before it has tidied up a reply that was aborted. That is `ending`. */
  #turn: "none" | "running" | "ending" = "none";

  constructor(lineage: Lineage, send: Send) {
    this.#lineage = lineage;
    this.#send = send;
  }

  get isInTurn(): boolean {
    return this.#turn === "running";
  }

  isRunning(callID: string): boolean {
    return this.#running.has(callID);
  }

  /** The user has spoken, and the message is not stored yet. */
  prompt(): Promise<string | undefined> {
    const rows = this.mirror.rows(!this.isInTurn);
    this.#turn = "running";
    return this.#report({ event: "prompt", rows, tell: "all" });
  }

  /** The user's own shell command, which is stored already, as a prompt and a call. */
  async command(callID: string): Promise<void> {
    this.#turn = "running";
    void this.#report({ event: "prompt" });
    await this.before(callID, "bash");
  }

  async before(given: string, name: string): Promise<void> {
    const id = this.mirror.callOf(given);
    this.#running.set(id, name);
    await this.#report({ event: "before", call: { id, name } });
  }

  async after(given: string, tell?: "all"): Promise<string | undefined> {
    const id = this.mirror.callOf(given);
    const name = this.#running.get(id);
    this.#running.delete(id);
    return name === undefined ? undefined : this.#report({ event: "after", call: { id, name }, tell });
  }

  message(info: Info): void {
    if (this.mirror.put(info) && info.role === "assistant") {
      this.#turn = "running";
      void this.#report({ event: "rows" });
    }
    this.#endIfTidy();
  }

  /** A tool that fails or is aborted gets no `tool.execute.after`, and may still have written. */
  part(part: Part): void {
    this.mirror.putPart(part);
    if (part.callID && !isUnderWay(part)) void this.after(part.callID);
    this.#endIfTidy();
  }

  idle(): void {
    if (this.#turn === "running") this.#turn = "ending";
    this.#endIfTidy();
  }

  /** Ends the turn as it stands. */
  end(): void {
    if (this.#turn === "none") return;
    this.#turn = "none";
    for (const id of [...this.#running.keys()]) void this.after(id);
    void this.#report({ event: "end", rows: this.mirror.rows(true) });
  }

  #endIfTidy(): void {
    if (this.#turn === "ending" && !this.mirror.isReplying) this.end();
  }

  #report({ rows = this.mirror.rows(), ...moment }: Omit<Moment, "agent" | "cwd" | "id">): Promise<string | undefined> {
    return this.#send({ ...this.#lineage, ...moment, rows });
  }
}

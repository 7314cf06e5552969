import type { Mark, RecordingRow } from "@respool/store";
import type { Lease } from "../leases.ts";
import type { Scope } from "../scope.ts";

const TOOL_TTL = 600;
/** A tool's lease outlasts it until its result is in the log, so that no peer's change gets in between. */
const GRACE = 1;

/** The leases that one recording holds for its tools. */
export class ToolLeases {
  readonly #scope: Scope;
  readonly #recording: RecordingRow;
  readonly #prefix: string;

  constructor(scope: Scope, recording: RecordingRow) {
    this.#scope = scope;
    this.#recording = recording;
    this.#prefix = `recording ${recording.key} `;
  }

  begin({ call, seq }: Mark): void {
    this.#hold(`running ${JSON.stringify(call?.id ?? call?.name)} ${seq}`, TOOL_TTL);
  }

  finish({ call, seq }: Mark): void {
    const [lease] = this.#held(`running ${JSON.stringify(call?.id ?? call?.name)} `);
    if (lease) this.#end(lease);
    this.#hold(`done ${seq} `, GRACE);
  }

  /** Ends what is left of one tool's lease once it has run, or of every such tool's. */
  endGrace(mark?: Mark): void {
    for (const lease of this.#held(mark ? `done ${mark.seq} ` : "done ")) this.#end(lease);
  }

  isRunning(id: string): boolean {
    return this.#held(`running ${JSON.stringify(id)} `).length > 0;
  }

  /** A tool that was refused or interrupted never reports its end. One that has yielded keeps its lease until the turn ends. */
  endCall(id: string): void {
    for (const lease of this.#held(`running ${JSON.stringify(id)} `)) this.#end(lease);
  }

  endAll(): void {
    for (const lease of this.#held("")) this.#end(lease);
  }

  #held(start: string): Lease[] {
    return this.#scope.engine.leases.all().filter(({ id }) => id.startsWith(this.#prefix + start));
  }

  #hold(name: string, seconds: number): void {
    const { author, session, folder } = this.#recording;
    this.#scope.engine.leases.hold({ id: this.#prefix + name, author, session, folder }, seconds, (lease) =>
      this.#end(lease),
    );
  }

  #end({ id }: Lease): void {
    this.#scope.engine.leases.end(id);
    this.#scope.engine.following.wake(this.#scope.log);
  }
}

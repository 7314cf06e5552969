import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { processState } from "./process-state.ts";
import { Recording } from "./recording.ts";
import { Footer } from "./ui/footer.ts";
import { say, sayFailure } from "./ui/say.ts";

export const OFF = "Respool is off: this folder is no checkout. `/respool init` turns it on.";

/** One loaded copy of the extension. It does nothing until it is opened, or once it is closed. */
export class Extension {
  readonly pi: ExtensionAPI;
  #open: { recording: Recording; footer: Footer } | undefined;

  constructor(pi: ExtensionAPI) {
    this.pi = pi;
  }

  async open(ctx: ExtensionContext, isFork: boolean): Promise<void> {
    const state = processState();
    const bequest = isFork ? state.bequest : undefined;
    state.bequest = undefined;
    try {
      const recording = new Recording(this.pi, ctx, bequest);
      this.#open = { recording, footer: new Footer(recording) };
      if ((await recording.report("start")).status === "off") say(ctx, OFF);
    } catch (error) {
      sayFailure(ctx, error);
    }
  }

  close(): void {
    this.#open?.footer.close();
    this.#open?.recording.close();
    this.#open = undefined;
  }

  /** A handler that never throws into Pi, where that could block a tool. After a failure it gives `otherwise`. */
  handler<Event, Context extends ExtensionContext, Result = undefined>(
    handle: (recording: Recording, event: Event, ctx: Context) => Promise<Result | undefined> | Promise<void>,
    otherwise?: Result,
  ): (event: Event, ctx: Context) => Promise<Result | undefined> {
    return async (event, ctx) => {
      if (!this.#open) return undefined;
      try {
        return (await handle(this.#open.recording, event, ctx)) ?? undefined;
      } catch (error) {
        sayFailure(ctx, error);
        return otherwise;
      }
    };
  }
}

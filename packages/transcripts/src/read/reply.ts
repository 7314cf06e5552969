import { type Findings, MAX_HELD, type Spoken, type Step } from "./step.ts";

/** Gathers a reply that was written a block to a row into one step, and holds back the steps that lie between its rows. */
export class Reply {
  #steps: Step[] = [];
  #length = 0;

  /** The reply's step, while it can still take blocks. */
  get step(): Step | undefined {
    return this.#steps[0];
  }

  /** Ends the reply before, and starts one. */
  *start(step: Step): Generator<Step> {
    yield* this.end();
    this.#steps = [step];
  }

  /** Adds a row's blocks. The rows since the last go with them, which keeps the file's order. */
  extend(text: string, more: Step["message"]): void {
    const [reply, ...between] = this.#steps;
    for (const step of between) for (const record of step.records.splice(0)) reply?.records.push(record);
    reply?.records.push(text);
    reply?.message?.content.push(...(more?.content ?? []));
  }

  /** Passes on a step after which the reply may go on. */
  *hold(step: Step): Generator<Step> {
    this.#steps.push(step);
    this.#length += step.records[0]?.length ?? 0;
    if (this.#steps.length === 1 || this.#length > MAX_HELD) yield* this.end();
  }

  *end(): Generator<Step> {
    this.#length = 0;
    yield* this.#steps.splice(0);
  }
}

/** Makes a step of one item of the Responses API. The assistant's items in a row are one reply. */
export function* gather(
  found: Findings,
  reply: Reply,
  fields: Pick<Step, "name" | "records" | "time">,
  message: Spoken | undefined,
): Generator<Step> {
  if (!message?.content.length) yield* reply.hold(found.step(fields));
  else if (message.role !== "assistant") yield* [...reply.end(), found.step({ ...fields, message })];
  else if (reply.step) reply.extend(fields.records[0] ?? "", message);
  else yield* reply.start(found.step({ ...fields, message }));
}

import type { Block, Role } from "@respool/model";
import type { Json } from "../json.ts";
import type { Row } from "./splitter.ts";

export interface Spoken {
  role: Role;
  content: Block[];
}

/** What a transcript does to its conversation at one place. A step with no `message` and no `back` is bookkeeping. */
export interface Step {
  /** Steps are numbered from 0, and come in that order. */
  id: number;
  /** Names it among its transcript's steps, the same however far the file has grown. */
  name?: string;
  /** The step that it follows. Absent at the start of a conversation. */
  parent?: number;
  /** The rows that state it. Empty if they are with another step, as when one row holds a call and its result. */
  records: string[];
  time?: number;
  message?: Spoken;
  /** The message is a summary, in place of everything before the step `keepFrom`, or before itself. */
  compacts?: { keepFrom?: number };
  /** The conversation goes back to how it was after the step `to`, or to its start. */
  back?: { to?: number };
  /** The subagent whose conversation it is in. */
  subagent?: string;
}

/** What a reader has learnt besides the steps. */
export class Findings {
  /** The agent's own id for the session. */
  session: string | undefined;
  name: string | undefined;
  /** The step at which the agent would go on. Defaults to the last. */
  live: number | undefined;
  /** Line numbers, by what is wrong with them. */
  readonly problems = new Map<string, number[]>();
  #count = 0;

  /** The newest step. */
  get last(): number | undefined {
    return this.#count > 0 ? this.#count - 1 : undefined;
  }

  /** Makes the next step, which follows the newest unless it names a `parent`. A message with no content is none. */
  step({ message, ...fields }: Omit<Step, "id">): Step {
    return { parent: this.last, ...fields, id: this.#count++, message: message?.content.length ? message : undefined };
  }

  /** The steps of a row that holds several messages. The last has its records, and the first its plain name. */
  *stepsOfRow(messages: readonly Spoken[], fields: Pick<Step, "name" | "records" | "time" | "back">): Generator<Step> {
    for (let index = 0; index < Math.max(1, messages.length); index++) {
      const name = fields.name && index > 0 ? `${fields.name}:${index}` : fields.name;
      const own = index < messages.length - 1 ? { time: fields.time, records: [] } : fields;
      yield this.step({ ...own, name, message: messages[index] });
    }
  }

  /** `problem` goes on from "Line 3:" or "Lines 3, 5:". */
  report(line: number, problem: string): void {
    const lines = this.problems.get(problem) ?? [];
    lines.push(line);
    this.problems.set(problem, lines);
  }
}

/** Turns one format's rows into steps. It may hold some back until it knows that they are complete. */
export interface Reader {
  read(row: Row): Iterable<Step>;
  /** For a file that is still being written: the held steps that later rows are not expected to change. */
  settle?(): Iterable<Step>;
  /** All that is held. More rows may still come. */
  end?(): Iterable<Step>;
}

/** `envelope` is the object around a document's list, and is empty for a log. */
export type OpenReader = (found: Findings, envelope: Json) => Reader;

/** How much text a reader may hold back. */
export const MAX_HELD = 16 * 1024 * 1024;

export const UNKNOWN_TYPE = "a message in a record of an unknown type is kept, but not in the conversation";
export const MISSING_PARENT = "the parent is not in the file, so the record follows the one before it";

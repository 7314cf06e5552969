import { constants } from "node:os";

/** Answers to a step, besides an errno. */
export const [GO, TEAR] = [0, 255];

/** One system call on a file of the machine. */
export interface Step {
  call: string;
  /** From the machine's root. */
  path: string;
  /** The same in every run, however threads interleave, as in `sync:home/store.db-wal:2`. */
  name: string;
}

/** A path without the parts that differ from run to run. */
export function withoutChance(path: string) {
  return path.replace(/[0-9a-f]{8,}|(?<=cookies\/)\d+/g, "X").replace(" (deleted)", "");
}

/** Names the steps of one run. */
export class Steps {
  readonly #counts = new Map<string, number>();

  next(call: string, path: string): Step {
    const kind = `${call}:${withoutChance(path)}`;
    const count = (this.#counts.get(kind) ?? 0) + 1;
    this.#counts.set(kind, count);
    return { call, path, name: `${kind}:${count}` };
  }
}

const TAKES_ROOM = ["create", "write", "sync", "truncate", "mkdir", "rename", "link"];
const ON_OPEN_FILE = ["read", "write", "sync", "truncate", "map"];

export function changesFiles({ call }: Step) {
  return call !== "sync" && (TAKES_ROOM.includes(call) || call === "remove" || call === "chmod");
}

/** Each error, and the calls that can give it. */
const ERRORS = {
  ENOSPC: ({ call }: Step) => TAKES_ROOM.includes(call),
  EIO: () => true,
  EACCES: ({ call }: Step) => !ON_OPEN_FILE.includes(call),
};

export interface Fault {
  name: string;
  code: keyof typeof ERRORS;
  /** Every later call that can give this error fails too. */
  lasts: boolean;
}

export const FAULTS = (Object.keys(ERRORS) as Fault["code"][]).flatMap((code): Fault[] => [
  { name: code, code, lasts: false },
  { name: `${code}+`, code, lasts: true },
]);

export function canMeet({ code }: Fault, step: Step) {
  return ERRORS[code](step);
}

/** Answers the steps of one run, so that `fault` begins at the step named `at`. */
export class Injection {
  /** The steps that were made to fail. */
  readonly failed: Step[] = [];
  readonly #fault: Fault;
  readonly #at: string;
  #isDue = false;

  constructor(fault: Fault, at: string) {
    this.#fault = fault;
    this.#at = at;
  }

  decide(step: Step) {
    const { code, lasts } = this.#fault;
    if (step.name === this.#at) {
      this.#isDue = true;
      // A disk that fills takes what fits, and refuses the rest.
      if (step.call === "write" && code === "ENOSPC" && lasts) return TEAR;
    }
    if (!this.#isDue || !canMeet(this.#fault, step)) return GO;
    this.#isDue = lasts;
    this.failed.push(step);
    return constants.errno[code];
  }
}

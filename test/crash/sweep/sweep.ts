import assert from "node:assert/strict";
import { setTimeout as delay } from "node:timers/promises";
import { waitFor } from "@respool/client/launch";
import { messageOf } from "@respool/model";
import { write } from "../../support/files.ts";
import { Checks, edit, type Outcome, permit } from "./checks.ts";
import { type DiskState, outlineOf } from "./disk-state.ts";
import type { Machine } from "./machine.ts";
import { EDITED, type Reply, type Scenario, type Scene } from "./scenarios.ts";
import { canMeet, changesFiles, FAULTS, type Fault, GO, Injection, type Step, TEAR } from "./steps.ts";
import { filesIn, look } from "./view.ts";

/** Only a trial that hangs takes this long. */
const PATIENCE = 60_000;
/** Of the home, these are what every start uses. The scenario `start` sweeps them. */
const PLAIN_START = /^(user|home(\/(?!packs)|$))/;

/** Which trials to run. */
export interface Choice {
  fault?: string;
  step?: string;
  /** Run only one trial in this many. */
  every?: number;
  /** Of a run of like steps, such as the writes of one commit, take only the first and the last. */
  brief?: boolean;
  /** Give each step of such a run every error. */
  exhaustive?: boolean;
}

export interface Result {
  steps: number;
  crashes: number;
  errors: number;
  /** Crashes and errors during recovery, and crashes after a failed sync. */
  second: number;
  /** Trials whose step did not come in that run. */
  missed: number;
  failed: number;
}

/** The files as a kill just before `step` would leave them. */
interface Crash {
  step: string;
  state: DiskState;
  reply?: Reply;
}

/** Takes one scenario through every fault at every step. */
export class Sweep {
  readonly #result: Result = { steps: 0, crashes: 0, errors: 0, second: 0, missed: 0, failed: 0 };
  readonly #name: string;
  readonly #machine: Machine;
  readonly #peer: Machine;
  readonly #choice: Choice;
  readonly #outlines = new Set<string>();
  readonly #recoverySteps = new Set<string>();
  #planned = 0;
  #scene: Scene = {};
  #template: DiskState = new Map();
  #peerTemplate: DiskState | undefined;
  #checks: Checks | undefined;

  constructor(name: string, machine: Machine, peer: Machine, choice: Choice) {
    this.#name = name;
    [this.#machine, this.#peer, this.#choice] = [machine, peer, choice];
  }

  async run(scenario: Scenario) {
    const steps = await this.rehearse(scenario);
    this.#result.steps = steps.length;
    if (this.#isChosen("crash")) await this.#crashes();
    for (const [step, faults] of this.#faultsAt(steps)) {
      for (const fault of faults) if (this.#isChosen(fault.name, step.name)) await this.#error(fault, step);
    }
    return this.#result;
  }

  /** Builds the scenario, runs it with no fault, and gives its steps. */
  async rehearse(scenario: Scenario) {
    const [machine, peer] = [this.#machine, this.#peer];
    for (const each of [machine, peer]) {
      await each.restore(new Map());
      write(each.root, { "home/config.json": '{"repackAfter": null}', "work/x": "" });
      write(each.root, { "work/x": null });
    }
    await machine.start();
    this.#scene = await scenario(machine, peer);
    const hasPeer = peer.isRunning;
    await (this.#scene.isKilled ? machine.kill() : machine.stop());
    await peer.stop();
    [this.#template, this.#peerTemplate] = [machine.read(), hasPeer ? peer.read() : undefined];

    await this.#setUp();
    await machine.start();
    const before = await look(machine);
    await this.#setUp();
    const steps: Step[] = [];
    const reply = (await this.#record(() => this.#act(), steps)).at(-1)?.reply;
    await machine.start();
    this.#checks = new Checks(machine, this.#scene, before, await look(machine));
    await this.#check({ reply });
    return steps;
  }

  /** One run, with every write torn in two, gives the state that a kill would leave at each of its steps. */
  async #crashes() {
    await this.#setUp();
    for (const crash of await this.#record(() => this.#act())) {
      const isNew = this.#isNew(crash.state);
      if (!this.#isChosen("crash", crash.step) || (this.#choice.brief && !isNew && !crash.reply)) continue;
      await this.#trial("crashes", "crash", crash.step, () => this.#restart(crash));
      if (!isNew) continue;
      const files = Object.entries(filesIn(crash.state)).filter(
        ([path, entry]) => /^\d/.test(entry) && path[0] !== ".",
      );
      const all = files.map(([path]) => path).filter((path) => !path.includes(".respool-"));
      for (const edited of [["since", ...all.filter((path) => path === EDITED)], all])
        await this.#trial("crashes", "crash", crash.step, () => this.#restart(crash, edited));
      if (this.#scene.act) await this.#recovery(crash);
    }
  }

  /** Sweeps the start that follows a crash. A state or a step that an earlier recovery had is not tried again. */
  async #recovery(first: Crash) {
    const machine = this.#machine;
    const steps: Step[] = [];
    await this.#restore(first.state);
    const crashes = await this.#record(() => machine.start(), steps).catch(() => []);
    const isOwn = ({ call, path }: Step) => !PLAIN_START.test(path) || `${call} ${path}` === "write home/store.db-wal";
    if (!steps.some(isOwn)) return;
    for (const { step, state } of crashes.filter(({ state }) => this.#isNew(state)))
      await this.#trial("second", "crash", first.step, () => this.#restart({ ...first, state }), `crash at ${step}`);

    const own = steps.slice(steps.findIndex(isOwn), steps.findLastIndex(isOwn) + 2);
    for (const [step, faults] of this.#faultsAt(own)) {
      if (this.#recoverySteps.has(step.name) || (PLAIN_START.test(step.path) && !step.path.includes("store.db")))
        continue;
      this.#recoverySteps.add(step.name);
      for (const fault of faults) {
        const again = async () => {
          await this.#restore(first.state);
          const { isRefused: _, reply: __, ...outcome } = await this.#inject(fault, step, () => machine.start(), true);
          await this.#startAgain();
          // What a start could not take back waits for the next command there, or with no checkout for the next start.
          await machine.session.status().catch(() => machine.stop().then(() => machine.start()));
          await this.#check({ ...outcome, reply: first.reply });
        };
        await this.#trial("second", "crash", first.step, again, `${fault.name} at ${step.name}`);
      }
    }
  }

  /** After a failed sync the commit may be in the log or not, so a crash at each later step is tried too. */
  async #error(fault: Fault, step: Step) {
    const later: Crash[] = [];
    await this.#trial("errors", fault.name, step.name, async () => {
      await this.#setUp();
      const outcome = await this.#inject(
        fault,
        step,
        () => this.#act(),
        false,
        step.call === "sync" ? later : undefined,
      );
      if (!this.#scene.act || this.#scene.endsDaemon) await this.#startAgain();
      await this.#check(outcome);
    });
    for (const crash of later.filter(({ state }) => this.#isNew(state)))
      await this.#trial("second", fault.name, step.name, () => this.#restart(crash), `crash at ${crash.step}`);
  }

  async #inject(fault: Fault, at: Step, action: () => Promise<unknown>, isRecovery: boolean, later?: Crash[]) {
    const machine = this.#machine;
    const injection = new Injection(fault, at.name);
    const keep = (step: string, reply?: Reply) => {
      if (later && injection.failed.length > 0) later.push({ step, state: machine.read(later.at(-1)?.state), reply });
    };
    const decide = (step: Step) => {
      if (changesFiles(step)) keep(step.name);
      return injection.decide(step);
    };
    const outcome = await machine.intercept(decide, async (): Promise<Outcome> => {
      try {
        const reply = ((await action()) ?? {}) as Reply;
        keep("end", reply);
        return { reply };
      } catch (error) {
        keep("end");
        if (injection.failed.length === 0) throw error;
        this.#checks?.failure(error, fault, isRecovery);
        return { isRefused: true };
      }
    });
    if (injection.failed.length === 0) this.#result.missed++;
    return { ...outcome, denied: fault.code === "EACCES" ? permit(machine, injection.failed) : [] };
  }

  /** Runs `action`, and gives each state that it goes through. Without `steps` to fill, it tears every write. */
  async #record(action: () => Promise<unknown>, steps?: Step[]) {
    const machine = this.#machine;
    const crashes: Crash[] = [];
    let [hasChanged, torn] = [true, ""];
    const keep = (step: string, reply?: Reply) => {
      const last = crashes.at(-1)?.state;
      const state = machine.read(last);
      if (state !== last || reply) crashes.push({ step, state, reply });
    };
    const decide = (step: Step) => {
      steps?.push(step);
      if (hasChanged) keep(step.name);
      hasChanged = changesFiles(step);
      if (steps || step.call !== "write") return GO;
      torn = torn === step.path ? "" : step.path;
      return torn ? TEAR : GO;
    };
    await machine.intercept(decide, async () => keep("end", ((await action()) ?? {}) as Reply));
    return crashes;
  }

  async #restart({ state, reply }: Crash, edited: string[] = []) {
    await this.#restore(state);
    edit(this.#machine, edited);
    await this.#machine.start();
    await this.#check({ reply, edited });
  }

  /** A daemon that has stopped, or could not start, would have ended its process, and so let go of the store's files. */
  async #startAgain() {
    if (!this.#machine.isRunning) await this.#machine.restore(this.#machine.read());
    await this.#machine.start();
  }

  async #restore(state: DiskState) {
    await this.#machine.restore(state);
    if (!this.#peerTemplate) return;
    await this.#peer.restore(this.#peerTemplate);
    await this.#peer.start();
  }

  async #setUp() {
    await this.#restore(this.#template);
    if (this.#scene.act) await this.#machine.start();
    await this.#scene.prepare?.();
  }

  #act() {
    return this.#scene.act?.() ?? this.#machine.start();
  }

  async #check(outcome: Outcome) {
    const machine = this.#machine;
    await this.#checks?.all(outcome);
    await machine.stop();
    await waitFor(() => machine.openFiles().length === 0 || undefined, 3000);
    assert.deepEqual(machine.openFiles(), [], `left open: ${machine.openFiles()}`);
  }

  async #trial(
    count: "crashes" | "errors" | "second",
    fault: string,
    step: string,
    run: () => Promise<void>,
    then = "",
  ) {
    if (this.#planned++ % (this.#choice.every ?? 1) !== 0) return;
    this.#result[count]++;
    await this.#machine.boot();
    const ended = new AbortController();
    const running = run();
    const hung = delay(PATIENCE, undefined, ended).then(() => Promise.reject(new Error("it hangs")));
    try {
      await Promise.race([running, hung]);
    } catch (error) {
      const message = (then && `then ${then}: `) + messageOf(error).replaceAll(`${this.#machine.root}/`, "");
      this.#result.failed++;
      console.log(`FAILED --scenario ${this.#name} --fault ${fault} --step ${step}\n  ${message}`);
      // A daemon that merely gave a wrong answer can be used again.
      if (!(error instanceof assert.AssertionError) || message.includes("left open")) await this.#machine.kill();
      if (message.includes("did not answer")) console.log(this.#machine.output.slice(-2000));
      await running.catch(() => {});
    } finally {
      ended.abort();
    }
  }

  /** Inside a run of like steps, such as the writes of one commit, the errors take turns. */
  #faultsAt(steps: Step[]) {
    const { brief, exhaustive, step: named } = this.#choice;
    return steps.map((step, at): [Step, Fault[]] => {
      const faults = FAULTS.filter((fault) => canMeet(fault, step));
      const isLike = (other: Step | undefined) => step.call === other?.call && step.path === other.path;
      if (exhaustive || named || !isLike(steps[at - 1]) || !isLike(steps[at + 1])) return [step, faults];
      return [step, brief ? [] : faults.filter((_, turn) => turn === at % faults.length)];
    });
  }

  #isNew(state: DiskState) {
    const outline = outlineOf(state);
    return !this.#outlines.has(outline) && Boolean(this.#outlines.add(outline));
  }

  #isChosen(fault: string, step?: string) {
    const chosen = this.#choice;
    return (chosen.fault ?? fault) === fault && (!step || !chosen.step || `${step}:`.startsWith(`${chosen.step}:`));
  }
}

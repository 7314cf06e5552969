import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { NeutralMessage, SessionClient } from "@respool/client";
import { timed } from "../../scripts/lib/figures.ts";
import { remove, type Scratch } from "../../scripts/lib/scratch.ts";
import { Random } from "../support/random.ts";
import { type Agreement, compareBlame } from "./blame.ts";
import type { History, Step } from "./history.ts";
import { differences, type Listing, list, transform } from "./listing.ts";

export interface Outcome {
  name: string;
  /** Files and symlinks compared, and their bytes, summed over all rewinds. */
  files: number;
  bytes: number;
  messages: number;
  mismatches: string[];
  appendTimes: number[];
  rewindTimes: number[];
  verifyTime: number;
  steps: number;
  blame?: Agreement;
}

const RULES = ".respoolignore";
const AUTHOR = "replay";

/** Records a history as one message a step, rewinds to every step in random order, and compares with the originals. */
export async function replay(
  { name, steps, blame: original }: History,
  { seed, rewinds }: { seed: number; rewinds: boolean },
  scratch: Scratch,
): Promise<Outcome> {
  const { client, close } = await scratch.daemon();
  const dir = scratch.folder("checkout");
  // A step may hold files that its own .gitignore matches. Every one of them must come back.
  writeFileSync(join(dir, RULES), "!*\n");
  const session = client.session((await client.init({ dir })).session, { author: AUTHOR });
  const { conversation, appendTimes } = await record(session, dir, steps, scratch);
  const blame = original && (await compareBlame(session, conversation, contentsOf(dir), original));

  const totals = { files: 0, bytes: 0, messages: 0 };
  const mismatches: string[] = [];
  const rewindTimes: number[] = [];
  for (const [index, step] of new Random(seed).shuffled(rewinds ? [...steps.entries()] : [])) {
    const said = conversation.slice(0, index + 1);
    rewindTimes.push((await timed(() => session.rewind({ to: said.at(-1)?.op ?? "" }))).ms);

    const wanted = originalOf(step, scratch);
    for (const { path, problem } of differences(contentsOf(dir), wanted)) {
      mismatches.push(`${step.label}: ${path} ${problem}.`);
    }
    if (!isDeepStrictEqual((await session.context()).messages, said)) {
      mismatches.push(`${step.label}: the conversation is not the first ${said.length} messages.`);
    }
    for (const { type, content } of wanted.values()) {
      if (type !== "folder") totals.files++;
      totals.bytes += content.length;
    }
    totals.messages += said.length;
  }

  const { value: verified, ms: verifyTime } = await timed(() => client.verify({ rebuild: true }));
  mismatches.push(...verified.problems.map(({ message }) => `verify --rebuild: ${message}`));
  await close();
  return { name, ...totals, mismatches, appendTimes, rewindTimes, verifyTime, steps: steps.length, blame };
}

/** The conversation that it gives is built from what was sent, and not read back. */
async function record(
  session: SessionClient,
  dir: string,
  steps: readonly Step[],
  scratch: Scratch,
): Promise<{ conversation: NeutralMessage[]; appendTimes: number[] }> {
  const conversation: NeutralMessage[] = [];
  const appendTimes: number[] = [];
  for (const step of steps) {
    transform(dir, contentsOf(dir), originalOf(step, scratch));
    const { value, ms } = await timed(() => session.append({ role: "user", content: step.message }));
    conversation.push({ op: value.op, role: "user", author: AUTHOR, content: [{ type: "text", text: step.message }] });
    appendTimes.push(ms);
  }
  return { conversation, appendTimes };
}

function originalOf(step: Step, scratch: Scratch): Listing {
  const dir = scratch.folder("original");
  step.extract(dir);
  const listing = contentsOf(dir);
  remove(dir);
  return listing;
}

function contentsOf(dir: string): Listing {
  const listing = list(dir);
  listing.delete(RULES);
  return listing;
}

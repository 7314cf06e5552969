import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { appendFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { timed } from "../../../scripts/lib/figures.ts";
import { ROOT } from "../../../scripts/lib/programs.mjs";
import { interleave } from "../interleave.ts";
import type { Scenario } from "../scenario.ts";

const NOTE =
  "A hook is Claude Code's, as `install` writes it, with an empty environment like `node -e 0`. Before a tool it finds " +
  "nothing changed. After one it stores an edit, and records the rows that the transcript has gained. Both are durable.";

/** What an agent waits for around each tool, against the least that any Node program costs. */
export const hook: Scenario = {
  name: "hook",
  runsOn: "no tree",
  extra: true,
  async run({ scratch, rounds = 51, notes }) {
    const { client, home, close } = await scratch.daemon();
    const [dir, transcript] = [scratch.folder("work"), join(scratch.folder("agent"), "session.jsonl")];
    await client.init({ dir });
    const node = async (args: string[], input = ""): Promise<number> => {
      const { value, ms } = await timed(async () => spawnSync(process.execPath, args, { env: {}, input }));
      assert.equal(`${value.status}${value.stdout}${value.stderr}`, "0", "A hook complained.");
      return ms;
    };
    const fire = (event: string, id: string): Promise<number> => {
      const call = { tool_name: "Write", tool_use_id: id, tool_input: {} };
      const input = { hook_event_name: event, session_id: "bench", cwd: dir, transcript_path: transcript, ...call };
      return node([join(ROOT, "dist/hook.cjs"), "claude-code", home], JSON.stringify(input));
    };
    const say = (type: string, block: object): void =>
      appendFileSync(transcript, `${JSON.stringify({ type, message: { role: type, content: [block] } })}\n`);

    const before = { name: "Respool", values: [] as number[] };
    const plan = { warmUps: 5, rounds };
    const samples = await interleave([{ name: "Respool" }, { name: "node -e 0" }], plan, async ({ name }, round) => {
      if (name !== "Respool") return node(["-e", "0"]);
      const id = `call-${round}`;
      const ms = await fire("PreToolUse", id);
      if (round >= plan.warmUps) before.values.push(ms);
      say("assistant", { type: "tool_use", id, name: "Write", input: {} });
      writeFileSync(join(dir, "file.txt"), `Edit ${round}\n`);
      const after = await fire("PostToolUse", id);
      say("user", { type: "tool_result", tool_use_id: id, content: "Written" });
      return after;
    });

    const session = client.session("current", { cwd: dir });
    const { messages } = await session.context();
    assert.equal(messages.length, 2 * (plan.warmUps + rounds), "The hooks did not record every message.");
    const pinned = await session.file("file.txt", { at: messages[3]?.op });
    assert.equal(Buffer.from(pinned).toString(), "Edit 1\n", "A result has another's files.");
    await close();
    notes.add(NOTE);
    return [
      { work: "Hook before a tool", samples: [before, ...samples.slice(1)] },
      { work: "Hook after a tool", samples },
    ];
  },
};

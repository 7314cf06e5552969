import { appendFileSync } from "node:fs";
import { join } from "node:path";
import type { Client, RecordBody } from "@respool/client";
import { write } from "../support/files.ts";

/** Reports as Claude Code's hooks would, and writes rows of its format only on `flush`, so that a test sets the lag. */
export class FakeAgent {
  readonly transcript: string;
  /** The row that the next one follows. */
  leaf: string | null = null;
  #unwritten: string[] = [];
  #count = 0;

  constructor(
    public client: Client,
    readonly dir: string,
    readonly id = "conversation",
    readonly more: Partial<RecordBody> = {},
  ) {
    this.transcript = join(dir, `../${id}-${more.subagent ?? "main"}.jsonl`);
  }

  report(event: RecordBody["event"], more: Partial<RecordBody> = {}) {
    const { id, dir: cwd, transcript } = this;
    return this.client.record({ agent: "claude-code", id, cwd, transcript, event, ...this.more, ...more });
  }

  row(type: string, content: unknown, more: object = {}, reply?: string) {
    const uuid = `${this.id}-${++this.#count}`;
    const message = { role: type, content, id: type === "assistant" ? (reply ?? uuid) : undefined };
    this.#unwritten.push(JSON.stringify({ type, uuid, parentUuid: this.leaf, sessionId: this.id, message, ...more }));
    this.leaf = uuid;
    return uuid;
  }

  flush(rows = this.#unwritten.length) {
    for (const row of this.#unwritten.splice(0, rows)) appendFileSync(this.transcript, `${row}\n`);
  }

  /** One whole turn, whose tool writes `<name>.txt`. `between` runs before each report. */
  async turn(name: string, between: () => unknown = () => this.flush()) {
    const call = { id: `call-${name}`, name: "Write" };
    await between();
    const { notice } = await this.report("prompt", { tell: "all" });
    this.row("user", `Ask ${name}`);
    const reply = this.row("assistant", [{ type: "text", text: `Start ${name}` }]);
    this.row("assistant", [{ type: "tool_use", ...call, input: {} }], {}, reply);
    await between();
    await this.report("before", { call });
    write(this.dir, { [`${name}.txt`]: name });
    await between();
    await this.report("after", { call });
    this.row("user", [{ type: "tool_result", tool_use_id: call.id, content: `Wrote ${name}` }]);
    const last = this.row("assistant", [{ type: "text", text: `Done ${name}` }]);
    await between();
    await this.report("end");
    this.flush();
    return { notice, last };
  }
}

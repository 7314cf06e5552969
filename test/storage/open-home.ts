import * as use from "@respool/engine";
import { Work } from "@respool/store";
import { onTestFinished } from "vitest";
import { tempDir, write } from "../support/files.ts";

const DAY = 86_400_000;

/** An engine in this process, whose clock a test can put forward. */
export async function openHome() {
  const [home, clock] = [tempDir(), { ahead: 0 }];
  const engine = await use.openEngine({ home, clock: () => Date.now() + clock.ahead });
  onTestFinished(() => engine.close());
  const call = { author: "dev", work: new Work() };
  const scopeOf = (id: string) => use.locate(engine, id, {}, "write");
  return {
    engine,
    call,
    scopeOf,
    configure: (retention: object) => write(home, { "config.json": JSON.stringify({ retention }) }),
    wait: (days: number) => (clock.ahead += days * DAY),
    names: () => use.sessions(engine, {}).sessions.map(({ name }) => name),
    prune: (request = {}) => use.prune(engine, call.work, request),
    async start(name: string, dir?: string, content?: Buffer) {
      const { session } = await use.start(engine, call, { name, dir });
      if (content) await use.patch(scopeOf(session), call, { files: { f: { base64: content.toString("base64") } } });
      return session;
    },
  };
}

import { append, context, type Engine, locate, openEngine, rewind, start } from "@respool/engine";
import { Work } from "@respool/store";
import { expect, test } from "vitest";
import { read, tempDir, write } from "../support/files.ts";

test.each([
  ["equal", 0],
  ["backward", -60_000],
])("with %s clocks, a rewind to the second turn holds across a restart", async (_, step) => {
  const [home, dir] = [tempDir(), tempDir()];
  const call = { author: "ann", work: new Work() };
  let now = 1_700_000_000_000;
  const withEngine = async <T>(use: (engine: Engine) => Promise<T>) => {
    const engine = await openEngine({ home, clock: () => (now += step) });
    return use(engine).finally(() => engine.close());
  };

  const session = await withEngine(async (engine) => {
    const { session } = await start(engine, call, { dir });
    const scope = locate(engine, session, {}, "move");
    for (const content of ["one", "two", "three"]) {
      write(dir, { a: content });
      await append(scope, call, { role: "user", content });
    }
    await rewind(scope, call, { to: "HEAD~1" });
    return session;
  });

  await withEngine(async (engine) => {
    const scope = locate(engine, session, {}, "write");
    expect((await append(scope, call, { role: "user", content: "four" })).changed).toEqual([]);
    const texts = context(scope, {}).messages.flatMap(({ content }) => content);
    expect(texts).toEqual(["one", "two", "four"].map((text) => ({ type: "text", text })));
    expect(read(dir, "a")).toBe("two");
  });
});

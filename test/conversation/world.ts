import type { Block, SessionClient } from "@respool/client";
import { expect } from "vitest";
import { chat } from "../support/chat.ts";
import { read, snapshot, write } from "../support/files.ts";
import type { TestHome } from "../support/home.ts";
import { faultsOf, MODEL_FORMATS } from "../support/validator/index.ts";

export const LINES = "1\n2\n3\n4\n5\n";

/** A session in a new folder, with short ways to work in it and look at it. */
export async function conversation(home: TestHome, files: Record<string, string> = {}) {
  const { session, dir, client } = await home.start(files);
  return {
    session,
    dir,
    client,
    /** Writes files, then says something, which captures them. */
    async say(content: string, changes: Record<string, string | null> = {}) {
      write(dir, changes);
      return (await session.append({ role: "user", content })).op;
    },
    async state() {
      const paths = Object.keys(snapshot(dir));
      return { chat: await chat(session), files: Object.fromEntries(paths.map((path) => [path, read(dir, path)])) };
    },
  };
}

export function call(id: string, name = "bash", input: object = { command: id }): Block {
  return { type: "tool-call", id, name, input };
}

export function result(id: string, content = `result of ${id}`, isError?: boolean): Block {
  return { type: "tool-result", id, content, isError };
}

/** One call and its result. Gives the call's op. */
export async function useTool(
  session: SessionClient,
  used: Block & { id?: string },
  output?: string,
  isError?: boolean,
) {
  const { op } = await session.append({ role: "assistant", content: [used] });
  await session.append({ role: "tool", content: [result(used.id ?? "", output, isError)] });
  return op;
}

export async function expectValid(session: SessionClient, as?: string) {
  for (const format of MODEL_FORMATS)
    expect(faultsOf(format, await session.context({ format, as })), format).toEqual([]);
}

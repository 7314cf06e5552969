import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import type { Client, ExportQuery, SessionClient } from "@respool/client";
import { textOf } from "@respool/model";
import { afterAll, beforeAll } from "vitest";
import { write } from "../support/files.ts";
import { TestHome } from "../support/home.ts";

export const AGENTS = ["pi", "claude-code", "codex", "gemini", "opencode"] as const;

/** A daemon for one file's tests. Each import goes to a new folder, unless it is given the `dir` of an earlier one. */
export function desk() {
  const home = new TestHome(undefined, afterAll);
  let client: Client;
  beforeAll(async () => {
    client = await home.connect();
  });
  const load = async (content: string | Uint8Array, dir = home.folder(), name = "chat.jsonl") => {
    write(dir, { [name]: content });
    const reply = await client.import({ file: join(dir, name), dir, author: "dev" });
    return { ...reply, dir, at: client.session(reply.session, { author: "dev" }) };
  };
  return { home, load };
}

/** Each message on one line, without its thinking. */
export async function said(session: SessionClient, at?: string) {
  return (await session.context({ at })).messages.map(({ role, content }) => {
    const spoken = content.filter(({ type }) => type !== "thinking");
    return `${role}: ${spoken.map(textOf).join(" ")}`;
  });
}

export async function exported(session: SessionClient, format: ExportQuery["format"], at?: string) {
  return (await buffer(await session.export({ format, at }))).toString();
}

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { write } from "../support/files.ts";
import type { TestHome } from "../support/home.ts";

/** A session in which each `turn` is a prompt, some file changes and a reply. */
export async function inTurns(home: TestHome, files: Record<string, string | Uint8Array> = {}, folder?: string) {
  const started = await home.start(files, folder);
  const { client, id, dir } = started;
  const as = (author: string, session = id) => client.session(session, { author, checkout: dir });
  /** Gives the prompt's op. */
  const turn = async (prompt: string, changes: Record<string, string | null> | (() => void), by = as("ada")) => {
    const { op } = await by.append({ role: "user", content: prompt });
    if (typeof changes === "function") changes();
    else write(dir, changes);
    await by.append({ role: "assistant", content: "Done." });
    return op;
  };
  const read = (path: string) => readFileSync(join(dir, path), "utf8");
  const edit = (prompt: string, path: string, from: string, to: string, by?: ReturnType<typeof as>) =>
    turn(prompt, { [path]: read(path).replace(from, to) }, by);
  return { ...started, session: as("ada"), as, turn, edit, read };
}

import { chat } from "../support/chat.ts";
import { read } from "../support/files.ts";
import type { World } from "./world.ts";

/** A session in which `a.txt` was 0 at the message `first`, 1 at `second`, and is 2 at `done`. */
export async function twoTurns(world: World) {
  const project = await world.project({ "a.txt": "0" });
  const { dir, session, write } = project;
  const first = await session.append({ role: "user", content: "first" });
  write({ "a.txt": "1" });
  await session.append({ role: "user", content: "second" });
  write({ "a.txt": "2" });
  await session.append({ role: "assistant", content: "done" });
  const state = async () => ({
    chat: await chat(session),
    file: read(dir, "a.txt"),
  });
  return { ...project, first: first.op, state };
}

import type { SessionClient } from "@respool/client";
import { expect } from "vitest";
import { failure } from "./chat.ts";
import { snapshot } from "./files.ts";

/** Expects a call to fail with `code`, and to leave the folder and the log as they were. Gives the error. */
export async function refusal(at: { dir: string; session: SessionClient }, code: string, call: () => Promise<unknown>) {
  const state = async () => ({ files: snapshot(at.dir), log: await at.session.log({ all: true }) });
  const before = await state();
  const error = await failure(call());
  expect(error.code, error.message).toBe(code);
  expect(await state()).toEqual(before);
  return error;
}

import { readdirSync, readFileSync } from "node:fs";
import * as use from "@respool/engine";
import { Work } from "@respool/store";
import { expect, onTestFinished, test, vi } from "vitest";
import { findSecrets } from "../../packages/engine/src/secrets/detect.ts";
import { failure } from "../support/chat.ts";
import { tempDir, write } from "../support/files.ts";
import { fakeSecrets } from "../support/secrets.ts";

vi.mock("../../packages/engine/src/secrets/detect.ts", { spy: true });

const { "github-token": token, jwt } = fakeSecrets();

async function open(secrets: object) {
  const home = tempDir();
  write(home, { "config.json": JSON.stringify({ secrets }) });
  const engine = await use.openEngine({ home });
  onTestFinished(() => engine.close());
  const call = { author: "dev", work: new Work() };
  const scope = use.locate(engine, (await use.start(engine, call, {})).session, {}, "write");
  return {
    say: (content: string) => use.append(scope, call, { role: "user", content }),
    recorded: () => JSON.stringify(use.context(scope, {}).messages),
  };
}

test.each([
  [{ redact: false }, [true, true]],
  [{ allow: ["^eyJ"] }, [false, true]],
])("with %j, what is allowed is recorded as it is", async (settings, kept) => {
  const { say, recorded } = await open(settings);
  await say(`${token} ${jwt}`);
  expect([token, jwt].map((value) => recorded().includes(value))).toEqual(kept);
});

test("a pattern that is no regular expression is refused, by its place", async () => {
  expect(await failure(open({ allow: ["("] }))).toMatchObject({
    code: "BAD_CONFIG",
    message: expect.stringContaining("secrets.allow[0]"),
  });
});

test("if the search fails, nothing is recorded, and the error does not quote the text", async () => {
  const { say, recorded } = await open({});
  vi.mocked(findSecrets).mockImplementation((text) => {
    if (text === token) throw new RangeError(text);
    return [];
  });
  onTestFinished(() => void vi.mocked(findSecrets).mockRestore());
  const { code, message, cause } = await failure(say(token));
  expect([code, message, cause, recorded()]).toEqual([
    "REDACTION_FAILED",
    "The search for secrets failed with RangeError.",
    undefined,
    "[]",
  ]);
});

test("the engine writes ops in one place", () => {
  const root = new URL("../../packages/engine/src/", import.meta.url);
  const files = readdirSync(root, { recursive: true, encoding: "utf8" }).filter((file) =>
    /(?<!\.test)\.ts$/.test(file),
  );
  const writers = files.filter((file) => /\bwriteOp\b/.test(readFileSync(new URL(file, root), "utf8")));
  expect(writers).toEqual([expect.stringMatching(/write-own-op\.ts$/)]);
});

import { Work } from "@respool/store";
import { expect, test } from "vitest";
import { fakeSecrets } from "../../../../test/support/secrets.ts";
import { openStore } from "../../../../test/support/store.ts";
import { secretInContent } from "./secret-content.ts";

const token = fakeSecrets()["github-token"];

test("a secret is found across the edge of a window, at the end of a large file, and in UTF-16", async () => {
  const { objects } = openStore();
  const search = (content: Buffer) => secretInContent(objects, objects.put(content), [], new Work());
  const after = (length: number) => Buffer.from(`${"plain text\n".repeat(length).slice(0, length - 1)} ${token}\n`);
  for (const length of [128 * 1024 - 20, 120 * 1024 - 20, 600_000])
    expect(await search(after(length))).toContain("github-token");
  expect(await search(Buffer.from(`\ufeffkey ${token}`, "utf16le"))).toContain("github-token");
  expect(await search(after(600_000).subarray(0, -30))).toBeUndefined();
});

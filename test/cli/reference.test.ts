import { expect, test } from "vitest";
import { commandReference } from "./reference.ts";

test("docs/commands.md is current", async () => {
  await expect(await commandReference()).toMatchFileSnapshot("../../docs/commands.md");
});

import { expect, test } from "vitest";
import { BoundedOutput } from "./bounded-output.ts";

function keep(text: string, chunkSize: number) {
  const output = new BoundedOutput();
  const bytes = Buffer.from(text);
  for (let at = 0; at < bytes.length; at += chunkSize) output.add(bytes.subarray(at, at + chunkSize));
  return output.text();
}

test.each([7, 4096, 1e6])("output that fits is kept whole, in chunks of %d", (chunkSize) => {
  const text = "資".repeat(10_000);
  expect(keep(text, chunkSize)).toBe(text);
});

test.each([7, 4096, 1e6])("long output loses its middle and no half characters, in chunks of %d", (chunkSize) => {
  expect(keep(`ab${"資".repeat(20_000)}yz`, chunkSize)).toMatch(/^ab資{5460}\n\[27,236 bytes left out\]\n資{5460}yz$/);
});

import assert from "node:assert/strict";
import { type Side, textsOf } from "./pair.ts";

/** Throws unless every side holds the same conversation: exactly these messages, with each author's in order. */
export async function checkMessages(
  { name, sides }: { name: string; sides: Side[] },
  sent: Map<string, string[]>,
): Promise<void> {
  const [first = [], ...others] = await Promise.all(sides.map(textsOf));
  for (const texts of others) assert.deepEqual(texts, first, `The sides of ${name} differ.`);
  assert.equal(first.length, [...sent.values()].flat().length, `${name} lost or repeated messages.`);
  for (const [author, texts] of sent) {
    const held = first.filter((text) => text.startsWith(`${author} `));
    assert.deepEqual(held, texts, `${name} changed the messages of ${author}, or their order.`);
  }
}

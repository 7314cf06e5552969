import { type Block, type Message, textOf } from "@respool/model";
import { estimateTokenCount } from "tokenx";

/** About what providers charge for a screenshot, and for a message's own framing. */
const IMAGE_TOKENS = 1500;
const MESSAGE_TOKENS = 4;

/** Blocks are never changed, and the store's cache hands out the same ones again. */
const counted = new WeakMap<Block, number>();

/** An estimate: each model has its own tokenizer. */
export function tokensOfBlock(block: Block): number {
  let tokens = counted.get(block);
  if (tokens === undefined) {
    if (block.type === "image") tokens = IMAGE_TOKENS;
    else if (block.type === "tool-result" && typeof block.content !== "string")
      tokens = sum(block.content.map(tokensOfBlock));
    else tokens = estimateTokenCount(textOf(block));
    counted.set(block, tokens);
  }
  return tokens;
}

export function tokensOf({ content }: Message): number {
  return MESSAGE_TOKENS + sum(content.map(tokensOfBlock));
}

export function tokensOfAll(messages: readonly Message[]): number {
  return sum(messages.map(tokensOf));
}

function sum(counts: number[]): number {
  return counts.reduce((total, count) => total + count, 0);
}

import { type Block, textOf } from "@respool/model";

export type BlockOf<Type extends Block["type"]> = Extract<Block, { type: Type }>;

const IMAGE_TYPES = new Set(["image/png", "image/jpeg", "image/gif", "image/webp"]);

export function only<Type extends Block["type"]>(blocks: readonly Block[], type: Type): BlockOf<Type>[] {
  return blocks.filter((block): block is BlockOf<Type> => block.type === type);
}

/** An image that every provider takes. Any other is named in text. */
export function isUsableImage(block: Block): block is BlockOf<"image"> {
  return block.type === "image" && IMAGE_TYPES.has(block.mediaType);
}

export function dataUrl({ mediaType, data }: BlockOf<"image">): string {
  return `data:${mediaType};base64,${data}`;
}

/** What a message says in words, with a stand-in for each image. */
export function wordsOf(blocks: readonly Block[]): string {
  return blocks
    .filter(({ type }) => type === "text" || type === "image")
    .map(textOf)
    .join("\n\n")
    .toWellFormed();
}

export function partsOf({ content }: BlockOf<"tool-result">): Block[] {
  return typeof content !== "string" ? content : content.trim() === "" ? [] : [{ type: "text", text: content }];
}

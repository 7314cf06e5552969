const WORD_BITS = 64;
const WORD_BYTES = 8;
/** More bits than any index has entries, which bounds what a damaged bitmap can cost. */
const MAX_WORDS = 2 ** 20;

/**
 * Reads one of git's EWAH bitmaps, and gives a test of its bits. After a count of bits and one of words, each marker
 * word tells of a run of words that are all zeros or all ones, and of how many literal words follow it.
 */
export function readBitmap(bytes: Buffer): (position: number) => boolean {
  const words: bigint[] = [];
  const end = bytes.length < WORD_BYTES ? 0 : Math.min(bytes.length - WORD_BYTES, bytes.readUInt32BE(4) * WORD_BYTES);
  for (let at = WORD_BYTES, literals = 0; at <= end; at += WORD_BYTES) {
    const word = bytes.readBigUInt64BE(at);
    if (literals-- > 0) words.push(word);
    else {
      for (let run = Number((word >> 1n) & 0xffffffffn); run > 0 && words.length < MAX_WORDS; run--)
        words.push(-(word & 1n));
      literals = Number(word >> 33n);
    }
  }
  return (position) => (((words[Math.floor(position / WORD_BITS)] ?? 0n) >> BigInt(position % WORD_BITS)) & 1n) === 1n;
}

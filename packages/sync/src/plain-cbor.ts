import { LIMITS } from "@respool/model";

const [BYTES, TEXT, LIST, MAP, TAG] = [2, 3, 4, 5, 6];
/** Marks bytes as a `Uint8Array`. Other tags make the decoder share values, unpack tables or build objects. */
const BYTES_TAG = 64;
/** A list or map may leave its length open, and end with a mark. Encoders that stream write them so. */
const [OPEN_LIST, OPEN_MAP, END] = [0x9f, 0xbf, 0xff];
const [TOO_MANY, TOO_DEEP] = [`holds over ${LIMITS.frameValues} values`, `nests over ${LIMITS.nesting} deep`];

/**
 * Why a frame must not be decoded, if there is a reason. The decoder sets no limit of its own, and one byte of CBOR can
 * make an object. This allocates nothing for the values.
 */
export function faultOfCbor(data: Uint8Array): string | undefined {
  /** How many values each open list or map still has to come. */
  const open = [1];
  let [at, values] = [0, 1];
  while (open.length > 0) {
    const left = open.pop() ?? 0;
    if (left === 0) continue;
    const first = data[at++];
    if (first === END && left === Number.POSITIVE_INFINITY) continue;
    if (left === Number.POSITIVE_INFINITY && ++values > LIMITS.frameValues) return TOO_MANY;
    open.push(left - 1);
    if (first === undefined) return "is not CBOR";
    if (first === OPEN_LIST || first === OPEN_MAP) {
      if (open.length > LIMITS.nesting) return TOO_DEEP;
      open.push(Number.POSITIVE_INFINITY);
      continue;
    }
    const [major, short] = [first >> 5, first & 31];
    if (short > 27) return "is not CBOR";
    let count = short < 24 ? short : 0;
    for (let bytes = short < 24 ? 0 : 1 << (short - 24); bytes > 0; bytes--) count = count * 256 + (data[at++] ?? 0);
    if (major === BYTES || major === TEXT) at += count;
    else if (major === TAG && (count !== BYTES_TAG || (data[at] ?? 0) >> 5 !== BYTES))
      return "is not CBOR of plain values";
    else if (major === LIST || major === MAP || major === TAG) {
      const inner = major === TAG ? 1 : major === MAP ? 2 * count : count;
      values += inner;
      if (values > LIMITS.frameValues) return TOO_MANY;
      if (open.length > LIMITS.nesting) return TOO_DEEP;
      open.push(inner);
    }
  }
  return at === data.length ? undefined : "is not CBOR";
}

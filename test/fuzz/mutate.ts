import type { Random } from "../support/random.ts";

const WORDS = [
  ...[
    "",
    " ",
    "\n",
    "\r\n",
    "\0",
    "\t",
    '"',
    "\\",
    "/",
    "..",
    "../",
    ".git",
    "~",
    "~~",
    "-",
    "#",
    ">",
    "*",
    "[",
    "]",
    "{",
    "}",
  ],
  ...["\x1b[2J", "\u2028", "\u202e", "\ufeff", "\ud800", "é", "🎉", "0", "-1", "1e999", "99999999999", "HEAD", "main"],
  ...["__proto__", "constructor", "toString", "/dev/null", "0".repeat(64), "\\ No newline at end of file\n"],
];
const NUMBERS = [0, 1, -1, 0.5, 255, 511, 512, 2 ** 31, 2 ** 53, 8.64e15 + 1, 1e300, -1e300];
const BYTES = [[0], [1], [0x7f], [0x80], [0xff], [0xff, 0xff, 0xff, 0x7f], [0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 1]];

/** Applies `step` once, and sometimes a few times more. */
function repeated<T>(random: Random, value: T, step: (value: T) => T): T {
  const changed = step(value);
  return random.chance(45) ? repeated(random, changed, step) : changed;
}

export function mutateBytes(random: Random, given: Uint8Array): Buffer {
  return repeated<Buffer>(random, Buffer.from(given), (bytes) => {
    const [at, from] = [random.int(bytes.length + 1), random.int(bytes.length + 1)];
    const put = (piece: Iterable<number>, over: number) =>
      Buffer.concat([bytes.subarray(0, at), Uint8Array.from(piece), bytes.subarray(at + over)]);
    return random.pick([
      () => put([(bytes[at] ?? 0) ^ (1 << random.int(8))], 1),
      () => put([(bytes[at] ?? 0) + random.pick([1, -1])], 1),
      () => put(random.pick(BYTES), random.int(2)),
      () => put([], 1 + random.int(8)),
      () => put(bytes.subarray(from, from + random.int(40)), random.int(2) * random.int(40)),
      () => (random.chance(30) ? bytes.subarray(0, at) : put(random.bytes(4), 4)),
    ])();
  });
}

/** Changes whole lines, numbers and words. A long run of one piece finds what takes more than linear time. */
export function mutateText(random: Random, given: string, words: readonly string[] = []): string {
  return repeated(random, given, (text) => {
    const [at, lines] = [random.int(text.length + 1), text.split("\n")];
    const word = random.pick(words.length > 0 && random.chance(60) ? words : WORDS);
    const put = (piece: string, over = 0) => text.slice(0, at) + piece + text.slice(at + over);
    const line = random.int(lines.length);
    return random.pick([
      () => put(word, random.int(3)),
      () => put("", 1 + random.int(12)),
      () => lines.toSpliced(line, 1).join("\n"),
      () => lines.toSpliced(line, random.int(2), random.chance(50) ? word : random.pick(lines)).join("\n"),
      () => text.slice(0, at) + text.slice(at).replace(/\d+/, `${random.pick(NUMBERS)}`),
      () =>
        random.chance(10)
          ? put((word || text.slice(at, at + 4)).slice(0, 8).repeat(random.pick([30, 30_000])))
          : put(word),
    ])();
  });
}

/** Changes one place in a copy of some JSON, often to what another place holds, so that ids still name something. */
export function mutateJson(random: Random, given: unknown): unknown {
  return repeated(random, given, (value) => {
    const top = { value: structuredClone(value) };
    const places: [Record<string, unknown>, string][] = [];
    const walk = (holder: unknown) => {
      if (typeof holder !== "object" || holder === null || holder instanceof Uint8Array || places.length > 5000) return;
      for (const [key, inner] of Object.entries(holder)) {
        places.push([holder as Record<string, unknown>, key]);
        walk(inner);
      }
    };
    walk(top);
    const [holder, key] = random.pick(places);
    const [old, namesakes] = [holder[key], places.filter(([, other]) => other === key)];
    const copied = ([from, name]: (typeof places)[number]) => structuredClone(from[name]);
    const alike = () => {
      if (typeof old === "string") return mutateText(random, old);
      if (old instanceof Uint8Array) return mutateBytes(random, old);
      if (Array.isArray(old))
        return random.shuffled([...old, ...structuredClone(old.slice(0, random.int(3)))]).slice(random.int(2));
      return typeof old === "object" ? { ...old, [random.pick(places)[1]]: random.pick(WORDS) } : random.pick(NUMBERS);
    };
    const nest = (depth: number): unknown => (depth === 0 ? old : [nest(depth - 1)]);
    const other = () =>
      random.pick([null, true, [], {}, [null], { toString: 1 }, random.pick(NUMBERS), random.pick(WORDS)]);
    const change = random.pick([
      alike,
      alike,
      other,
      () => copied(random.pick(namesakes)),
      () => copied(random.pick(places)),
      null,
    ]);
    if (change) holder[key] = random.chance(2) ? nest(random.pick([1, 250, 300])) : change();
    else if (Array.isArray(holder)) holder.splice(Number(key), 1);
    else delete holder[key];
    return top.value ?? null;
  });
}

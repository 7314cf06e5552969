import { readFileSync } from "node:fs";

/** The calls that can change a file or make it durable, under each name that they have on some processor. */
const TRACED = `open openat creat write writev pwrite64 pwritev ftruncate fsync fdatasync rename renameat renameat2
  unlink unlinkat rmdir mkdir mkdirat symlink symlinkat link linkat fchmod chmod fchmodat`;

/** Put before a command, this logs its calls to `file`, with all their data, and the path behind each descriptor. */
export function traced(file: string) {
  const calls = TRACED.split(/\s+/).map((name) => `?${name}`);
  return ["strace", "-f", "--seccomp-bpf", "-qq", "-y", "-xx", "-s", "16777216", "-e", `trace=${calls}`, "-o", file];
}

/** A system call that succeeded. */
export interface Call {
  name: string;
  /** Its quoted arguments: paths, or data. */
  strings: Buffer[];
  /** Its descriptor arguments, and then its result if that is one. */
  descriptors: { fd: string; path: string }[];
  /** The arguments that are left, such as flags and offsets. */
  words: string[];
  result: number;
  /** How many calls had ended when it began. A sync covers only those. */
  after: number;
}

const unhex = (text: string) => Buffer.from(text.replaceAll("\\x", ""), "hex");

/** The calls of all threads, in the order in which they ended. */
export function readTrace(file: string): Call[] {
  const calls: Call[] = [];
  const begun = new Map<string, { text: string; after: number }>();
  for (const line of readFileSync(file, "latin1").split("\n")) {
    const [, thread = "", text = ""] = /^(\d+) +(.*)$/.exec(line) ?? [];
    if (text.endsWith(" <unfinished ...>")) {
      begun.set(thread, { text: text.slice(0, -17), after: calls.length });
      continue;
    }
    const start = text.startsWith("<... ") ? begun.get(thread) : undefined;
    const call = parse(start ? start.text + text.slice(text.indexOf(">") + 1) : text, start?.after ?? calls.length);
    if (call) calls.push(call);
  }
  return calls;
}

function parse(text: string, after: number): Call | undefined {
  const [opening, closing] = [text.indexOf("("), text.lastIndexOf(")", text.lastIndexOf(" = "))];
  const result = Number.parseInt(text.slice(text.lastIndexOf(" = ") + 3), 10);
  if (opening < 0 || !(result >= 0)) return undefined;
  const parts = text.slice(opening + 1, closing).split('"');
  const unquoted = parts.filter((_, place) => place % 2 === 0).join("");
  return {
    name: text.slice(0, opening),
    strings: parts.filter((_, place) => place % 2 === 1).map(unhex),
    descriptors: [...`${unquoted} ${text.slice(closing)}`.matchAll(/(\w+)<([^>]*)>/g)].map(
      ([, fd = "", path = ""]) => ({
        fd,
        path: unhex(path).toString(),
      }),
    ),
    words: unquoted.split(", ").filter((word) => word !== "" && !word.includes("<")),
    result,
    after,
  };
}

import { deflateSync } from "node:zlib";

const BASE85 = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~";
const BYTES_PER_LINE = 52;

/** One direction of a `GIT binary patch`: the whole content, deflated, in git's base 85. */
export function binaryLiteral(content: Buffer): string {
  const deflated = deflateSync(content);
  const lines = [`literal ${content.length}`];
  for (let start = 0; start < deflated.length; start += BYTES_PER_LINE) {
    const bytes = deflated.subarray(start, start + BYTES_PER_LINE);
    // The first letter gives the line's length in bytes: A to Z, then a to z.
    const codes = [BASE85.charCodeAt(9 + bytes.length)];
    const padded = Buffer.concat([bytes], Math.ceil(bytes.length / 4) * 4);
    for (let at = 0; at < padded.length; at += 4) {
      const word = padded.readUInt32BE(at);
      for (let power = 4; power >= 0; power--) codes.push(BASE85.charCodeAt(Math.floor(word / 85 ** power) % 85));
    }
    lines.push(String.fromCharCode(...codes));
  }
  return `${lines.join("\n")}\n\n`;
}

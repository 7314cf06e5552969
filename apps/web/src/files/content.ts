import type { CallOptions, Entry, SessionClient } from "@respool/client/browser";
import { sized } from "@respool/model/errors";

const [MOST_TEXT, MOST_IMAGE] = [2_000_000, 12_000_000];
const IMAGE_TYPES = new Map(
  Object.entries({
    png: "png",
    jpg: "jpeg",
    jpeg: "jpeg",
    gif: "gif",
    webp: "webp",
    avif: "avif",
    bmp: "bmp",
    ico: "x-icon",
    svg: "svg+xml",
  }),
);
const ABSENCES = {
  withheld: "Its content looks like a secret, and is withheld by the machine that has it.",
  purged: "Its content was purged from this store.",
  "purged-elsewhere": "Its content was purged on another machine.",
};

/** What can be shown of an entry. An SVG is both text and an image. `note` stands in where it is neither. */
export interface Content {
  text?: string;
  image?: { type: string; base64: string };
  note?: string;
}

export function imageTypeOf(path: string): string | undefined {
  const type = IMAGE_TYPES.get(path.slice(path.lastIndexOf(".") + 1).toLowerCase());
  return type && `image/${type}`;
}

export function absenceText(absent: keyof typeof ABSENCES): string {
  return ABSENCES[absent];
}

/** Fetches an entry's bytes only if they can be shown. */
export async function readContent(
  api: SessionClient,
  path: string,
  entry: Entry & { absent?: keyof typeof ABSENCES },
  options: CallOptions,
): Promise<Content> {
  if (entry.type === "folder") return { note: "A folder." };
  if (entry.type === "symlink") return { note: `A symbolic link to ${entry.target}` };
  if (entry.absent) return { note: absenceText(entry.absent) };
  if (entry.size === 0) return { text: "", note: "An empty file." };
  const type = imageTypeOf(path);
  if (entry.size > (type ? MOST_IMAGE : MOST_TEXT))
    return { note: `At ${sized(entry.size)}, it is too large to show.` };
  const bytes = await api.object(entry.hash, options);
  const text = bytes.length > MOST_TEXT ? undefined : textOf(bytes);
  if (type) return { text, image: { type, base64: base64Of(bytes) } };
  return text === undefined ? { note: `A binary file of ${sized(entry.size)}.` } : { text };
}

function textOf(bytes: Uint8Array): string | undefined {
  try {
    return bytes.includes(0) ? undefined : new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    return undefined;
  }
}

function base64Of(bytes: Uint8Array): string {
  let binary = "";
  for (let at = 0; at < bytes.length; at += 0x8000) binary += String.fromCharCode(...bytes.subarray(at, at + 0x8000));
  return btoa(binary);
}

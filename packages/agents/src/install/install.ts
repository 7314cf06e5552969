import { existsSync, rmdirSync } from "node:fs";
import { dirname } from "node:path";
import { RespoolError } from "@respool/model/errors";
import type { Agent, Item, Place, Setting } from "../integration.ts";
import { INTEGRATIONS } from "../integrations.ts";
import { readText, writeText } from "./files.ts";
import { JsonSettings } from "./json-items.ts";
import { OWN_FILE } from "./own-file.ts";
import { type Change, readReceipt, writeReceipt } from "./receipts.ts";

/** Adds Respool to an agent's settings, in place of any earlier installation. Gives the files that it is in. */
export function install(agent: Agent, place: Place): { files: string[]; changed: boolean } {
  const earlier = readReceipt(agent, place);
  const undone = new Map(earlier?.changes.map((change) => [change.setting.file, without(change)]));
  // Every file is checked before any is written.
  const changes = INTEGRATIONS[agent].settings(place).map((setting) => {
    const { file } = setting;
    const folders = earlier?.changes.find((change) => change.setting.file === file)?.madeFolders;
    return withSetting(setting, undone.has(file) ? (undone.get(file) ?? null) : readText(file), folders);
  });
  const texts = new Map([...undone, ...changes.map(({ setting, after }) => [setting.file, after] as const)]);
  const differing = [...texts].filter(([file, text]) => readText(file) !== text);
  const time = differing.length === 0 && earlier ? earlier.time : Date.now();
  writeReceipt(agent, place, { time, needs: [place.node, place.dist], changes });
  try {
    for (const [file, text] of differing) writeText(file, text);
  } catch (error) {
    writeReceipt(agent, place, earlier);
    throw error;
  }
  return { files: changes.map(({ setting }) => setting.file), changed: differing.length > 0 };
}

/** Takes out what `install` added, and leaves whatever else has been put there since. Gives the files that it changed. */
export function uninstall(agent: Agent, place: Place): { files: string[] } {
  // With the receipt gone, what this version would write is still ours.
  const changes = readReceipt(agent, place)?.changes ?? INTEGRATIONS[agent].settings(place).map(unrecorded);
  const texts = changes.map((change) => [change.setting.file, without(change)] as const);
  const differing = texts.filter(([file, text]) => readText(file) !== text);
  for (const [file, text] of differing) writeText(file, text);
  for (const folder of changes.flatMap(({ madeFolders }) => madeFolders).reverse()) {
    try {
      rmdirSync(folder);
    } catch {
      // Something else is in it by now.
    }
  }
  writeReceipt(agent, place, undefined);
  return { files: differing.map(([file]) => file) };
}

/** Whether a file still has all of a setting. */
export function isInPlace(setting: Setting): boolean {
  const text = readText(setting.file);
  if (text === null || "text" in setting) return "text" in setting && text === setting.text;
  const settings = new JsonSettings(setting.file, text);
  return setting.items.every((item) => settings.has(item));
}

function withSetting(setting: Setting, before: string | null, madeFolders = missingAround(setting.file)): Change {
  if ("text" in setting) {
    if (before === null || before.startsWith(OWN_FILE))
      return { setting, before: null, after: setting.text, madeKeys: [], madeFolders };
    throw new RespoolError(
      "IN_THE_WAY",
      `${setting.file} exists, and is not Respool's.`,
      "Move it away, and try again.",
    );
  }
  const settings = new JsonSettings(setting.file, before ?? "");
  // Items that are there already were left by an installation whose receipt is gone.
  const left = setting.items.filter((item) => settings.has(item));
  for (const item of left) settings.remove(item);
  for (const path of keysAround(left).toReversed()) settings.prune(path);
  const plain = before === null || before.trim() === "" ? before : settings.text;
  const madeKeys = setting.items.flatMap((item) => settings.add(item));
  return { setting, before: plain, after: settings.text, madeKeys, madeFolders };
}

/** The file's text without a change: as it was, byte for byte, unless it has been edited since. */
function without({ setting, before, after, madeKeys }: Change): string | null {
  const text = readText(setting.file);
  if (text === null || text === after) return text === null ? null : before;
  if ("text" in setting) return text.startsWith(OWN_FILE) ? null : text;
  const settings = new JsonSettings(setting.file, text);
  if (!setting.items.some((item) => settings.has(item))) return text;
  for (const item of setting.items) settings.remove(item);
  for (const path of madeKeys.toReversed()) settings.prune(path);
  return before === null && /^\s*\{\s*\}\s*$/.test(settings.text) ? null : settings.text;
}

function unrecorded(setting: Setting): Change {
  const madeKeys = keysAround("items" in setting ? setting.items : []);
  return { setting, before: null, after: "\0", madeKeys, madeFolders: [] };
}

/** The lists and objects that hold these items, each item's outermost first. */
function keysAround(items: readonly Item[]): string[][] {
  return items.flatMap(({ path }) => path.map((_, index) => path.slice(0, index + 1)));
}

function missingAround(file: string): string[] {
  const folder = dirname(file);
  return existsSync(folder) ? [] : [...missingAround(folder), folder];
}

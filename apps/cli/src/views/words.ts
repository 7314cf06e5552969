import { clipped } from "../terminal/layout.ts";
import { type Text, yellow } from "../terminal/text.ts";

export { sized as bytes } from "@respool/model/errors";

/** Long enough that, among 100,000 ops, one id in 40,000 is ambiguous. */
export const SHORT_ID_LENGTH = 8;

const MOST_NAME_WIDTH = 48;

export function short(id: string): string {
  return id.slice(0, SHORT_ID_LENGTH);
}

export function opId(id: string): Text {
  return yellow(short(id));
}

/** A name that someone else chose, cut so that it cannot push the rest of its line out of sight. */
export function shortName(name: string): Text {
  return clipped(name, MOST_NAME_WIDTH);
}

/** Groups digits without `Intl`, which is slow to load. */
export function number(value: number): string {
  return String(value).replace(/\B(?=(\d{3})+$)/g, ",");
}

export function counted(count: number, noun: string): string {
  return `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
}

import type { HeldPath } from "@respool/client";
import { allowCommand } from "@respool/model/shell-line";
import { dim, line, type Text } from "../terminal/text.ts";
import { FEW } from "./paths.ts";
import { section } from "./section.ts";
import { counted, number } from "./words.ts";

export function heldRow({ path, reason, versions }: HeldPath): Text {
  return line`${path}: ${reason}${versions > 1 ? dim(` (${counted(versions, "version")})`) : ""}`;
}

export function heldLines(held: readonly HeldPath[]): Text[] {
  return section("Held back from peers", held.map(heldRow), "`respool share --no-invite --allow <path>` sends one");
}

export function heldWarnings(held: readonly HeldPath[] = []): Text[] {
  const shown = held.slice(0, FEW).map(({ path, reason }) => {
    return `Held ${path} back from peers: ${reason}. To send it, run ${allowCommand(path)} at the top of the checkout.`;
  });
  const rest = held.length - shown.length;
  return rest > 0 ? [...shown, `Held back ${number(rest)} more. \`respool status\` lists them all.`] : shown;
}

import type { ConflictedPath } from "@respool/client";
import { indented, table } from "../terminal/layout.ts";
import { dim, joined, red, type Text } from "../terminal/text.ts";
import { FEW } from "./paths.ts";
import { section } from "./section.ts";
import { number, shortName } from "./words.ts";

const HOW = "To resolve one, edit it and run `respool resolve <path>`, or add `--take N` to keep side N.";

/** At most `most` conflicts with their sides, and how to resolve them. With no conflict it is nothing. */
export function conflictLines(conflicts: readonly ConflictedPath[], most = FEW): Text[] {
  if (conflicts.length === 0) return [];
  const rows = table(conflicts.slice(0, most).map((conflict) => [red(conflict.path), sidesText(conflict)]));
  const rest = conflicts.length - rows.length;
  if (rest > 0) rows.push(dim(`and ${number(rest)} more, which \`respool status\` lists`));
  return [...section("Conflicts", rows), ...indented([dim(HOW)])];
}

/** Sides are numbered as in the markers, and as `--take` counts them. */
function sidesText({ sides, authors, deletedBy }: ConflictedPath): Text {
  const each = Array.from({ length: sides }, (_, at) => {
    const author = authors?.[at];
    return joined(
      [`side ${at + 1}`, deletedBy === at + 1 && red("deleted"), author && ["by ", shortName(author)]],
      " ",
    );
  });
  return joined(each, ", ");
}

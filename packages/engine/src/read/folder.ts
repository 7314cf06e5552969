import { type Absence, absenceOf, childPath, compareText, type Entry, type OpId, RespoolError } from "@respool/model";
import { z } from "zod";
import type { Scope } from "../scope.ts";
import { readCursor, writeCursor } from "./cursor.ts";
import { treePath } from "./tree-path.ts";

const DEFAULT_LIMIT = 1000;

export interface FolderPage {
  at: OpId;
  entries: (Entry & { path: string; absent?: Absence })[];
  next: string | null;
}

/** One page of a folder's children, folders first, or the one entry if `path` is no folder. It reads nothing below them. */
export function folder(
  scope: Scope,
  request: { at?: string; path?: string; limit?: number; cursor?: string },
): FolderPage {
  const { trees, objects } = scope.engine.store;
  const { limit = DEFAULT_LIMIT, cursor } = request;
  const [ref, skip = 0] =
    cursor === undefined ? [request.at] : readCursor(cursor, z.tuple([z.string(), z.int().min(0)]));
  const point = scope.resolve(ref);
  const path = treePath(scope, request.path ?? ".");
  const found = path === "" ? ({ type: "tree", hash: point.tree } as const) : trees.find(point.tree, path);
  if (!found)
    throw new RespoolError("NOT_FOUND", `There is no ${path} at that point.`, "Leave out `path` to list the top.");

  const children = found.type === "tree" ? [...trees.children(found.hash)] : [];
  const entries: FolderPage["entries"] =
    found.type === "file" || found.type === "symlink"
      ? [{ path, ...found }]
      : children.map(([name, child]) => ({
          path: childPath(path, name),
          ...(child.type === "tree" ? { type: "folder" as const } : child),
        }));
  entries.sort((a, b) => Number(b.type === "folder") - Number(a.type === "folder") || compareText(a.path, b.path));
  return {
    at: point.id,
    entries: entries.slice(skip, skip + limit).map((entry) => ({ ...entry, absent: absenceOf(objects, entry) })),
    next: entries.length > skip + limit ? writeCursor([point.id, skip + limit]) : null,
  };
}

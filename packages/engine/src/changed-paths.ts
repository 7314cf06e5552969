import { type Change, visibleChanges } from "@respool/model";

export interface ChangedPath {
  path: string;
  status: "added" | "modified" | "deleted";
}

export function changedPath({ path, before, after }: Change): ChangedPath {
  return { path, status: before === null ? "added" : after === null ? "deleted" : "modified" };
}

/** Changes as people are shown them. */
export function changedPaths(changes: readonly Change[]): ChangedPath[] {
  return visibleChanges(changes).map(changedPath);
}

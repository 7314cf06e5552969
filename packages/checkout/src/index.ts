export { Barrier } from "./capture/barrier.ts";
export { writeFailed } from "./disk.ts";
export { Folder, type FolderOptions } from "./folder.ts";
export { writeTree } from "./materialize.ts";
export { inTheWay, type Plan, type Skipped } from "./move/plan.ts";
export { FileChanged } from "./move/step.ts";

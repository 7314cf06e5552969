import {
  absenceOf,
  Blame,
  bytesOfVersion,
  type History,
  isBinary,
  listed,
  MAX_BLAMED_SIZE,
  type OpId,
  previewOf,
  RespoolError,
  splitLines,
} from "@respool/model";
import { shellLine } from "@respool/model/shell-line";
import { type Call, OUTSIDE } from "../call.ts";
import { observe } from "../record/capture.ts";
import { isOfAnotherSession } from "../revert/choose.ts";
import type { Scope } from "../scope.ts";
import { promptBehind, promptBlocks } from "./asked.ts";
import { requireContent } from "./files.ts";
import { treePath } from "./tree-path.ts";

interface Writer {
  op: OpId | null;
  author: string | null;
  prompt: OpId | null;
  origin: "turn" | "unprompted" | "outside" | "session" | "start" | "merge" | "uncaptured";
}

export interface Blamed {
  path: string;
  at: OpId;
  lines: (Writer & { line: number; text: string })[];
  prompts: Record<OpId, string>;
  warnings?: string[];
}

/** For each line of a file, at a point or as it is now, the change that wrote it and why. It records nothing. */
export async function blame(scope: Scope, call: Call, request: { path: string; at?: string }): Promise<Blamed> {
  const { history } = scope.log;
  const path = treePath(scope, request.path);
  const { head, tree } = await scope.exclusive(async (folder) => {
    const point = scope.resolve(request.at);
    return { head: point, tree: (request.at === undefined ? await observe(scope, folder, call) : point).tree };
  });
  const version = path === "" ? ({ type: "folder" } as const) : history.trees.find(tree, path);
  const seeLog = `\`respool log --all -- ${shellLine([path || "."])}\` lists the changes to it.`;
  if (!version) {
    const message = `${path} is not among the captured files${request.at === undefined ? "" : ` at ${request.at}`}.`;
    throw new RespoolError("NOT_FOUND", message, `It may be ignored, or deleted. ${seeLog}`);
  }
  if (version.type === "tree" || version.type === "folder")
    throw new RespoolError("BAD_PATH", `${path || "That"} is a folder, and blame takes one file.`, seeLog);
  if (version.type === "file" && version.size > MAX_BLAMED_SIZE)
    throw new RespoolError("TOO_LARGE", `${path} is over 32 MiB.`, seeLog);
  requireContent(history.trees.objects, path, version);
  const bytes = bytesOfVersion(history.trees, version);
  if (isBinary(bytes)) throw new RespoolError("BAD_PATH", `${path} is binary, so it has no lines.`, seeLog);

  const texts = splitLines(bytes.toString());
  const search = new Blame(history, head, { tree, path, version }, texts.length);
  call.work.begin("Following lines");
  while (search.step()) await call.work.advance();

  const writers = new Map([...new Set(search.writers)].map((op) => [op, writerOf(history, op)]));
  const prompts = [...writers.values()].flatMap(({ prompt }) => prompt ?? []);
  const isAfterGap = (op: OpId | null): op is OpId =>
    op !== null &&
    history
      .point(op)
      .parents.some((id) => absenceOf(history.trees.objects, history.trees.entry(history.point(id).tree, path)));
  const cut = listed([...writers.keys()].filter(isAfterGap).map((op) => op.slice(0, 8)));
  return {
    path,
    at: head.id,
    ...(cut && {
      warnings: [`The version before ${cut} is withheld or purged, so lines given to that change may be older.`],
    }),
    lines: texts.map((text, index) => ({
      line: index + 1,
      ...(writers.get(search.writers[index] ?? null) as Writer),
      text: text.replace(/\r?\n$/, ""),
    })),
    prompts: Object.fromEntries(prompts.map((op) => [op, previewOf(promptBlocks(history, op))])),
  };
}

function writerOf(history: History, op: OpId | null): Writer {
  if (op === null) return { op, author: null, prompt: null, origin: "uncaptured" };
  const point = history.point(op);
  const writer = { op, author: point.author, prompt: promptBehind(history, point) };
  if (writer.prompt) return { ...writer, origin: "turn" };
  if (point.kind === "session.started") return { ...writer, origin: "start" };
  if (point.kind !== "file.patched") return { ...writer, origin: "merge" };
  if (isOfAnotherSession(history, point)) return { ...writer, origin: "session" };
  return { ...writer, origin: point.author === OUTSIDE.author ? "outside" : "unprompted" };
}

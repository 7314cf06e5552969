import {
  diffChats,
  diffTrees,
  type History,
  listed,
  type OpId,
  type Part,
  type Point,
  RespoolError,
  stateEffect,
} from "@respool/model";
import type { Call } from "../call.ts";
import type { Scope } from "../scope.ts";
import { checkGitMoves } from "./git-moves.ts";
import { type Moved, move } from "./move.ts";
import { type TakenBack, takenBack } from "./taken-back.ts";

export interface RewindRequest {
  to: string;
  before?: boolean;
  only?: Part;
  dryRun?: boolean;
  others?: "exact";
  ifHead?: OpId;
}

export interface Rewound extends Moved {
  op: OpId | null;
  to: OpId;
  authors: string[];
  warnings: string[];
}

/** Moves chat and files to a point together. Unsaved work is captured first, so this can be undone. */
export function rewind(scope: Scope, call: Call, request: RewindRequest): Promise<Rewound> {
  const { history } = scope.log;
  const confirmed = request.others === "exact";
  return move(scope, call, request.ifHead, () => {
    const to = targetOf(scope, request).id;
    const noFiles = whyNoFiles(history, scope.resolve(request.to).id) ?? whyNoFiles(history, to, request.before);
    if (noFiles && request.only === "files")
      throw new RespoolError("BAD_REQUEST", noFiles, "Rewind the chat, or choose a later point.");
    const only = noFiles ? "chat" : request.only;
    return (present) => {
      const target = history.point(to);
      const changes = only === "chat" ? [] : diffTrees(history.trees, present.tree, target.tree);
      const chat = only === "files" ? undefined : diffChats(history, scope.head.chat, target.chat);
      const warnings = only === "chat" ? [] : checkGitMoves(scope, present.git, target, confirmed);
      if (noFiles && request.only !== "chat") warnings.push(`${noFiles} They were left alone.`);
      const { authors, others } = takenBack(scope, present, target, changes, chat);
      if (others.length > 0 && !confirmed) throw othersWork(others);

      const result = (op: OpId | null, moved: Moved): Rewound => ({ op, to, authors, ...moved, warnings });
      const body = { to, only, ...stateEffect(chat ?? { added: [], removed: [] }, changes) };
      return {
        changes,
        chat,
        commit: (moved) => result(scope.add(call.author, { kind: "session.rewound", body }).id, moved),
        preview: request.dryRun ? (moved) => result(null, moved) : undefined,
      };
    };
  });
}

/** Just before a message that was recorded in time, the files are that message's, even if the one before it was late. */
function whyNoFiles(history: History, id: OpId, isJustBefore = false): string | undefined {
  const { body } = history.reading(id);
  if ("imported" in body && body.imported !== undefined)
    return "That point was imported from a transcript, and has no record of the files.";
  if ("late" in body && body.late && !isJustBefore)
    return "That message was recorded late, and has no record of the files.";
  return undefined;
}

function targetOf(scope: Scope, { to, before }: RewindRequest): Point {
  const point = scope.resolve(to);
  if (!before) return point;
  const [parent, other] = point.parents;
  if (parent && !other) return scope.log.history.point(parent);
  const message = parent
    ? `"${to}" is a join, so several points come just before it.`
    : `Nothing comes before "${to}", the session's start.`;
  throw new RespoolError("UNKNOWN_REF", message, "Leave out `--before`, or name another op.");
}

function othersWork(others: TakenBack["others"]): RespoolError {
  const who = listed([...new Set(others.map(({ author, session }) => `${author} in session ${session}`))]);
  const paths = listed([...new Set(others.map(({ path }) => path))]);
  const hint = "Add `--exact` to take that back too, or `--only chat` to leave the files alone. Nothing was changed.";
  return new RespoolError("OTHERS_WORK", `This would take back changes to ${paths} by ${who}.`, hint);
}

import {
  type Action,
  type ChatDifference,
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
import { type ChatLines, chatLines } from "../read/chat-lines.ts";
import { type ConflictedPath, conflictedPaths } from "../read/conflicts.ts";
import { othersUnderOwnSummaries } from "../revert/own-messages.ts";
import { ownWork } from "../revert/own-work.ts";
import { requireNoOutsideWork } from "../review/protection.ts";
import type { Scope } from "../scope.ts";
import { checkGitMoves } from "./git-moves.ts";
import { type Moved, move } from "./move.ts";
import { type TakenBack, takenBack } from "./taken-back.ts";

const NO_MESSAGES: ChatDifference = { added: [], removed: [] };

export interface RewindRequest {
  to: string;
  before?: boolean;
  only?: Part;
  dryRun?: boolean;
  others?: "exact" | "keep";
  ifHead?: OpId;
}

export interface Rewound extends Moved {
  op: OpId | null;
  to: OpId;
  authors: string[];
  conflicts: ConflictedPath[];
  warnings: string[];
  /** Only after a dry run. */
  chat?: ChatLines;
}

/** Moves chat and files to a point together. Unsaved work is captured first, so this can be undone. */
export function rewind(scope: Scope, call: Call, request: RewindRequest): Promise<Rewound> {
  const { history } = scope.log;
  return move(scope, call, request.ifHead, () => {
    const to = targetOf(scope, request).id;
    requireNoOutsideWork(scope, history.point(to));
    const noFiles = whyNoFiles(history, scope.resolve(request.to).id) ?? whyNoFiles(history, to, request.before);
    if (noFiles && request.only === "files")
      throw new RespoolError("BAD_REQUEST", noFiles, "Rewind the chat, or choose a later point.");
    const only = noFiles ? "chat" : request.only;
    return (present) => {
      const target = history.point(to);
      const whole = {
        tree: only === "chat" ? present.tree : target.tree,
        chat: only === "files" ? NO_MESSAGES : diffChats(history, scope.head.chat, target.chat),
      };
      const all = takenBack(scope, present, target, diffTrees(history.trees, present.tree, whole.tree), whole.chat);
      const hasOthers =
        all.others.length > 0 ||
        all.authors.some((author) => author !== call.author) ||
        othersUnderOwnSummaries(history, call.author, whole.chat).length > 0;
      const own =
        request.others === "keep" && hasOthers ? ownWork(scope, call.author, present, target, whole.chat) : undefined;
      const { tree, chat } = own ? { tree: only === "chat" ? present.tree : own.tree, chat: own.chat } : whole;
      const changes = diffTrees(history.trees, present.tree, tree);

      const warnings = only === "chat" ? [] : checkGitMoves(scope, present.git, target, request.others !== undefined);
      if (own && only !== "chat") warnings.push(...own.warnings);
      if (noFiles && request.only !== "chat") warnings.push(`${noFiles} They were left alone.`);
      if (all.others.length > 0 && request.others === undefined) throw othersWork(all.others);
      if (own && changes.length + chat.added.length + chat.removed.length === 0)
        throw nothingOwn(call.author, all.authors);

      const [authors, conflicts] = [own ? [call.author] : all.authors, conflictedPaths(history.trees, tree)];
      const result = (op: OpId | null, moved: Moved): Rewound => ({ op, to, authors, ...moved, conflicts, warnings });
      const effect = stateEffect(chat, changes);
      // Others' work is still part of the story, so this is no way back to `to`.
      const action = (): Action =>
        own
          ? { kind: "session.reverted", body: { toward: to, reverts: only === "chat" ? [] : own.reverts(), ...effect } }
          : { kind: "session.rewound", body: { to, only, ...effect } };
      return {
        changes,
        chat,
        commit: (moved) => result(scope.add(call.author, action()).id, moved),
        preview: request.dryRun ? (moved) => ({ ...result(null, moved), chat: chatLines(history, chat) }) : undefined,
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
  const hint = "Add `--keep-others` to take back only your own work, or `--exact` for theirs too. Nothing was changed.";
  return new RespoolError("OTHERS_WORK", `This would take back changes to ${paths} by ${who}.`, hint);
}

function nothingOwn(author: string, authors: string[]): RespoolError {
  const others = authors.filter((other) => other !== author);
  const whose = others.length > 0 ? listed(others) : "another session";
  const message = `${author} has no work in this session to take back since that point. What there is, is by ${whose}.`;
  return new RespoolError(
    "OTHERS_WORK",
    message,
    "Say whose with `--author`, or use `--exact` for all of it. Nothing was changed.",
  );
}

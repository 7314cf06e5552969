import {
  type Block,
  diffTrees,
  filesOf,
  type Hash,
  type Message,
  mergeTrees,
  type OpId,
  type Point,
  RespoolError,
  Story,
  stateEffect,
  textOf,
} from "@respool/model";
import type { Call } from "../call.ts";
import { move } from "../move/move.ts";
import { messagesAt, type Said } from "../read/context.ts";
import { requireNoOutsideWork } from "../review/protection.ts";
import type { Scope } from "../scope.ts";
import { excerptOf, summarise, summaryMessage } from "../summary/summarise.ts";
import { entriesNow, requireWhole } from "./drop.ts";
import { type Plan, resolvePlan, type Step } from "./plan.ts";
import { filesBefore } from "./range.ts";
import { type Replay, type Replayed, replay } from "./replay.ts";
import type { Rewritten } from "./rewritten.ts";

/** A step with those squashed into it, and the one message that they become. */
interface Group {
  steps: Step[];
  squashed?: Message;
}

/** Rewrites the end of the conversation by a plan. Each message takes along the file changes made since the one before it. */
export async function rebaseByPlan(
  scope: Scope,
  call: Call,
  request: { plan: string; from?: string; ifHead?: OpId },
): Promise<Rewritten> {
  const { history } = scope.log;
  const { trees } = history;
  scope.requireHead(request.ifHead);
  const { branch } = scope;
  const plan = resolvePlan(scope, request.plan, request.from);
  const { messages, steps, warnings } = plan;
  requireNoOutsideWork(scope, plan.before);

  // What the plan leaves as it is stays as it is, with its ids and its thinking.
  let start = plan.start;
  while (
    steps[0]?.verb === "pick" &&
    steps[0].start === start &&
    steps.slice(1).find(({ verb }) => verb !== "drop")?.verb !== "squash"
  ) {
    start = steps.shift()?.end ?? start;
  }
  const groups = await groupsOf(scope, call, plan);
  const base = start === plan.start ? plan.before : filesBefore(scope, messages, start);

  return move(scope, call, request.ifHead, () => (present) => {
    const finish: Replay["finish"] = (since) => ({ kind: "branch.rebased", body: { since, onto: base.id } });
    if (steps.length === 0)
      return replay(scope, call, present, {
        messages: [],
        tree: present.tree,
        finish,
        warnings: [...warnings, "The plan changes nothing."],
      });
    requireWhole(scope, branch, messages);
    const later = arrivedSince(scope, messages);
    const all = [...messages, ...later];
    const treeBefore = (index: number): Hash => (index === start ? base : filesBefore(scope, all, index)).tree;

    let tree = base.tree;
    const advance = (index: number): Replayed => {
      const said = all[index] as Said;
      tree = mergeTrees(trees, treeBefore(index), tree, filesOf(history, said).tree);
      return { author: said.author, message: said.entry.message, tree };
    };
    const replayed = groups.flatMap(({ steps: members, squashed }): Replayed[] => {
      const each = members.flatMap(({ start: first, end }) =>
        Array.from({ length: end - first }, (_, offset) => advance(first + offset)),
      );
      const [{ verb, text = "", start: first }] = members as [Step];
      const sources = each.flatMap(({ message }) => (typeof message === "string" ? [message] : []));
      if (squashed)
        return [{ author: each[0]?.author ?? call.author, message: squashed, sources, tree, isSummary: true }];
      return each.map((one, offset) =>
        verb === "reword" && offset === 0
          ? { ...one, message: reworded(all[first] as Said, text), sources: sources.slice(0, 1) }
          : one,
      );
    });
    for (let index = messages.length; index < all.length; index++) replayed.push(advance(index));

    const reset = (): void => {
      const effect = stateEffect(
        { added: [], removed: entriesNow(scope, all.slice(start)) },
        diffTrees(trees, scope.head.tree, base.tree),
      );
      scope.add(call.author, {
        kind: "branch.reset",
        body: { to: onlyTalkSince(scope, base) ? base.id : undefined, ...effect },
      });
    };
    return replay(scope, call, present, {
      reset,
      messages: replayed,
      tree: mergeTrees(trees, treeBefore(all.length), tree, present.tree),
      finish,
      warnings,
    });
  });
}

/** Whether the story can skip to `base`. A compaction, a pin or a merge on the way still counts, and must stay in it. */
function onlyTalkSince({ log, head }: Scope, base: Point): boolean {
  const story = new Story(log.history, head.id);
  for (let step = story.next(); step && step.point.generation >= base.generation; step = story.next()) {
    if (step.point.id === base.id) return true;
    if (/^(context\.|task\.|branch\.merged)/.test(step.point.kind)) return false;
  }
  return false;
}

/** Summaries are made before the folder is taken, since a summariser may be slow. */
async function groupsOf(scope: Scope, call: Call, { messages, steps }: Plan): Promise<Group[]> {
  const groups: Group[] = [];
  for (const step of steps) {
    if (step.verb === "squash") groups.at(-1)?.steps.push(step);
    else if (step.verb !== "drop") groups.push({ steps: [step] });
  }
  for (const group of groups.filter((candidate) => candidate.steps.length > 1)) {
    const excerpts = group.steps.map((step) => excerptOf(scope, messages, step));
    const excerpt = {
      messages: excerpts.flatMap((part) => part.messages),
      changed: excerpts.flatMap((part) => part.changed),
    };
    const given = group.steps.findLast(({ text }) => text?.trim())?.text;
    const roles = new Set(excerpt.messages.map(({ role }) => role));
    const isPlain = excerpt.messages.every(({ content }) => content.every(({ type }) => type === "text"));
    const words = ({ role, content }: Said): string =>
      (roles.size > 1 ? `${role}: ` : "") + content.map(textOf).join("\n\n");
    const text =
      given ?? (isPlain ? excerpt.messages.map(words).join("\n\n") : await summarise(scope.engine, call.work, excerpt));
    const [role] = roles;
    group.squashed = { ...summaryMessage(text), ...(roles.size === 1 && role !== "tool" && { role }) };
  }
  return groups;
}

/** Messages that were appended while summaries were being made. Any other change means that the plan no longer fits. */
function arrivedSince(scope: Scope, messages: readonly Said[]): Said[] {
  const now = messagesAt(scope.log.history, scope.head);
  if (messages.every(({ op }, index) => now[index]?.op === op)) return now.slice(messages.length);
  throw new RespoolError(
    "HEAD_MOVED",
    "The conversation changed while the plan was being carried out.",
    "Run it again. Nothing was changed.",
  );
}

/** Calls, results and images stay. Thinking goes, since it led to other words. */
function reworded({ role, content }: Said, text: string): Message {
  const kept = content.filter(({ type }) => type !== "text" && type !== "thinking");
  const words: Block = { type: "text", text };
  return { role, content: role === "assistant" ? [words, ...kept] : [...kept, words] };
}

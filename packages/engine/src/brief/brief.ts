import { type Hash, type OpId, present } from "@respool/model";
import type { Call } from "../call.ts";
import { observe } from "../record/capture.ts";
import type { Scope } from "../scope.ts";
import { fit, tokensIn } from "./fit.ts";
import { sectionsOf } from "./sections.ts";
import { newIn, survey } from "./survey.ts";

export const DEFAULT_BUDGET = 1000;

export interface BriefRequest {
  since?: string;
  budget?: number;
}

export interface Brief {
  text: string;
  tokens: number;
  /** How many items the budget left out. */
  omitted: number;
  head: OpId;
}

/** What changed and why, written for the caller's next prompt. It looks at the disk, and records nothing. */
export function brief(scope: Scope, call: Call, request: BriefRequest): Promise<Brief> {
  return scope.exclusive(async (folder) => {
    const { tree } = await observe(scope, folder, call);
    return briefOf(scope, call.author, tree, request);
  });
}

/** The brief for `author` of the head, whose files are now `tree`. Its text is empty if there is nothing to tell. */
export function briefOf(
  scope: Scope,
  author: string,
  tree: Hash,
  { since, budget = DEFAULT_BUDGET }: BriefRequest,
): Brief {
  const { history, index } = scope.log;
  const start = since === undefined ? history.point(present(index.first(), "a first op").id) : scope.resolve(since);
  const found = newIn(survey(history, scope.head), survey(history, start));
  const { text, omitted } = fit(sectionsOf(scope, { author, found, from: start.tree, tree }), budget);
  return { text, tokens: tokensIn(text), omitted, head: scope.head.id };
}

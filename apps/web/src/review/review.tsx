import type { ReviewReply } from "@respool/client/browser";
import {
  ArrowRight,
  CircleCheck,
  CircleDashed,
  CircleX,
  GitPullRequest,
  type LucideIcon,
  TriangleAlert,
} from "lucide-react";
import { type ReactNode, useMemo, useRef } from "react";
import { Markdown } from "../chat/markdown.tsx";
import { hunksByPath } from "../code/patches.ts";
import { Snippet } from "../code/snippet.tsx";
import { authorColour } from "../colours.ts";
import { refresh } from "../daemon/cache.ts";
import { type Branch, useOnce, useSession } from "../daemon/session.ts";
import { ChangeList } from "../files/change-list.tsx";
import { Fold } from "../parts/fold.tsx";
import { Author, Authors, BranchTag } from "../parts/names.tsx";
import { SideList } from "../parts/side-list.tsx";
import { Empty, Loaded, Warning } from "../parts/states.tsx";
import { go, usePlace } from "../place.ts";
import { escaped, short } from "../words.ts";
import { Verdicts } from "./verdicts.tsx";

/** Reviews any other branch for a merge into the followed one. */
export function Review(): ReactNode {
  const { branch, branches } = useSession();
  const { source } = usePlace();
  const others = branches.filter(({ name }) => name !== branch.name);
  const chosen = others.find(({ name }) => name === source);
  if (others.length === 0) {
    return (
      <Empty icon={GitPullRequest} title="No branch to review">
        <code>respool worktree add</code> gives an agent a branch and a folder of its own.
      </Empty>
    );
  }
  const items = others.map(({ name }) => ({ key: name, content: <BranchTag name={name} /> }));
  return (
    <SideList label="Branches" items={items} chosen={chosen?.name} onChoose={(name) => go({ source: name })}>
      {chosen ? (
        <BranchReview key={`${chosen.name} ${branch.name}`} source={chosen} />
      ) : (
        <Empty icon={GitPullRequest} title="Choose a branch">
          Its work is captured, and the project's guards are run on the merged files.
        </Empty>
      )}
    </SideList>
  );
}

function BranchReview({ source }: { source: Branch }): ReactNode {
  const { api, branch } = useSession();
  const rerun = useRef(false);
  // A review runs the guards, so a new op does not start one. Approving and merging name the head that was seen.
  const query = useOnce(["review", source.name, branch.name], async () => {
    const review = await api.review({ source: source.name, rerun: rerun.current });
    await refresh();
    return review;
  });
  const again = (guards: boolean): void => {
    rerun.current = guards;
    void query.refetch();
  };
  return (
    <Loaded query={query} what="Capturing the branch and running its guards">
      {(review) => (
        <>
          <header className="heading wraps">
            <h1 className="line">
              <BranchTag name={review.branch} /> <ArrowRight aria-label="into" /> <BranchTag name={review.into} />
            </h1>
            <Authors names={review.authors} />
            <span className="grow" />
            <Verdicts review={review} isBusy={query.isFetching} onChange={() => again(false)} />
          </header>
          {query.error && <Warning text={query.error.message} />}
          {source.head !== review.head && !query.isFetching && (
            <Warning text={`${source.name} has moved on since this review.`}>
              <button type="button" onClick={() => again(false)}>
                Review again
              </button>
            </Warning>
          )}
          <Checks review={review} onRerun={query.isFetching ? undefined : () => again(true)} />
          <Work review={review} />
        </>
      )}
    </Loaded>
  );
}

function Checks({ review, onRerun }: { review: ReviewReply; onRerun?: () => void }): ReactNode {
  const { guards, conflicts, approval } = review;
  const unapproved = approval.voided ? "New work has voided its approval" : "Not approved";
  return (
    <section className="card checks" aria-label="Checks">
      {guards.map(({ name, ok, ending, output }) => (
        <Fold
          key={name}
          isOpen={!ok}
          summary={
            <CheckLine
              icon={ok ? CircleCheck : CircleX}
              tone={ok ? "passed" : "failed"}
              text={`Guard ${name} ${ok ? "passed" : ending}`}
            />
          }
        >
          <Snippet text={output || "(no output)"} />
        </Fold>
      ))}
      <div className="fold-head">
        {guards.length === 0 && <CheckLine icon={CircleDashed} tone="muted" text="The project has no guards" />}
        {guards.length > 0 && (
          <button type="button" className="link" disabled={!onRerun} onClick={onRerun}>
            {onRerun ? "Run the guards again" : "Running…"}
          </button>
        )}
      </div>
      <div className="fold-head">
        {conflicts.length === 0 ? (
          <CheckLine icon={CircleCheck} tone="passed" text="It merges without conflicts" />
        ) : (
          <CheckLine
            icon={TriangleAlert}
            tone="warned"
            text={`A merge leaves conflicts in ${conflicts.map(({ path }) => path).join(", ")}`}
          />
        )}
      </div>
      <div className="fold-head">
        {approval.by.length > 0 ? (
          <CheckLine icon={CircleCheck} tone="passed" text={`Approved by ${approval.by.join(", ")}`} />
        ) : approval.required ? (
          <CheckLine icon={TriangleAlert} tone="warned" text={`${unapproved}, and ${review.into} is protected`} />
        ) : (
          <CheckLine icon={CircleDashed} tone="muted" text={`${unapproved}, which ${review.into} does not ask for`} />
        )}
      </div>
    </section>
  );
}

function CheckLine(props: { icon: LucideIcon; tone: string; text: string }): ReactNode {
  return (
    <>
      <props.icon className={props.tone} />
      <span>{escaped(props.text)}</span>
    </>
  );
}

function Work({ review: { prompts, files, diff, head } }: { review: ReviewReply }): ReactNode {
  const hunks = useMemo(() => hunksByPath(diff), [diff]);
  return (
    <>
      {prompts.length > 0 && (
        <section className="part">
          <h3>What was asked</h3>
          {prompts.map(({ op, author, text }) => (
            <article key={op} className={`message by-user ${authorColour(author)}`}>
              <header>
                <Author name={author} />
                <button
                  type="button"
                  className="id"
                  title="Go to this message's point"
                  onClick={() => go({ view: "timeline", at: op })}
                >
                  {short(op)}
                </button>
              </header>
              <Markdown text={text} />
            </article>
          ))}
        </section>
      )}
      {files.length > 0 ? (
        <ChangeList files={files} hunks={hunks} to={head} heading="changed" />
      ) : (
        <p className="muted">It has no file changes to bring.</p>
      )}
    </>
  );
}

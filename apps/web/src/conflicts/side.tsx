import type { Conflict } from "@respool/client/browser";
import { structuredPatch } from "diff";
import type { ReactNode } from "react";
import { useFixed } from "../daemon/session.ts";
import { type Content, readContent } from "../files/content.ts";
import { Hunks } from "../files/file-diff.tsx";
import { ContentView } from "../files/file-view.tsx";
import { Author } from "../parts/names.tsx";
import { Loaded } from "../parts/states.tsx";

/** Past this many edits the side is shown whole, since a diff takes quadratic time. */
const MOST_EDITS = 2000;

type Version = Conflict["sides"][number];

interface Props {
  path: string;
  number: number;
  author: string | null | undefined;
  side: Version;
  base: Version;
  onTake?: () => void;
}

/** One side of a conflict, as what it changed since the sides parted. */
export function Side({ path, number, author, side, base, onTake }: Props): ReactNode {
  const query = useFixed(["side", path, side, base], async (api, options) => {
    const read = async (version: Version): Promise<Content | undefined> =>
      version ? readContent(api, path, version, options) : undefined;
    const [content = { note: "This side deleted the file." }, before = { text: "" }] = await Promise.all([
      read(side),
      read(base),
    ]);
    if (content.text === undefined || before.text === undefined) return { content };
    const limits = { context: 4, maxEditLength: MOST_EDITS };
    return { content, hunks: structuredPatch("", "", before.text, content.text, "", "", limits)?.hunks };
  });
  return (
    <section className="card" aria-label={`Side ${number}`}>
      <header className="file-head">
        <strong className="fixed">Side {number}</strong>
        {author && <Author name={author} />}
        <span className="grow" />
        <button type="button" disabled={!onTake} onClick={onTake}>
          Take side {number}
        </button>
      </header>
      <Loaded query={query}>
        {({ content, hunks }) =>
          hunks?.length ? <Hunks path={path} hunks={hunks} /> : <ContentView path={path} content={content} />
        }
      </Loaded>
    </section>
  );
}

import { RespoolError } from "@respool/client/browser";
import type { UseQueryResult } from "@tanstack/react-query";
import { LoaderCircle, type LucideIcon, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { visible } from "../words.ts";

export function Loading({ what = "Loading" }: { what?: string }): ReactNode {
  return (
    <div className="state loading" role="status">
      <LoaderCircle className="spin" />
      {what}…
    </div>
  );
}

export function Empty(props: { icon: LucideIcon; title: string; children?: ReactNode }): ReactNode {
  return (
    <div className="state empty">
      <props.icon />
      <strong>{props.title}</strong>
      {props.children && <p>{props.children}</p>}
    </div>
  );
}

export function Failure({ error, retry }: { error: Error; retry?: () => void }): ReactNode {
  return (
    <div className="notice bad" role="alert">
      <TriangleAlert />
      <div>
        <p>
          <Sentence text={error.message} />
        </p>
        {error instanceof RespoolError && (
          <p className="muted">
            <Sentence text={error.hint} />
          </p>
        )}
      </div>
      {retry && (
        <button type="button" onClick={() => retry()}>
          Try again
        </button>
      )}
    </div>
  );
}

export function Warning({ text, children }: { text: string; children?: ReactNode }): ReactNode {
  return (
    <div className="notice warn" role="status">
      <TriangleAlert />
      <div>
        <Sentence text={text} />
      </div>
      {children}
    </div>
  );
}

export function Warnings({ texts }: { texts: readonly string[] }): ReactNode {
  return [...new Set(texts)].map((text) => <Warning key={text} text={text} />);
}

/** The daemon's words, which put commands between backticks. */
export function Sentence({ text }: { text: string }): ReactNode {
  return visible(text)
    .split("`")
    .map((part, at) => (at % 2 === 1 ? <code key={at}>{part}</code> : part));
}

/** Shows what a query gave, or why there is nothing to show yet. An old answer stays up while the daemon is away. */
export function Loaded<T>(props: {
  query: UseQueryResult<T>;
  what?: string;
  children: (data: T) => ReactNode;
}): ReactNode {
  const { data, error, refetch } = props.query;
  if (data !== undefined) return props.children(data);
  return error ? <Failure error={error} retry={refetch} /> : <Loading what={props.what} />;
}

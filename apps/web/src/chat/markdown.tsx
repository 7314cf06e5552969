import { Lexer, type MarkedToken, type Token, type Tokens } from "marked";
import { createElement, Fragment, memo, type ReactNode } from "react";
import { Snippet } from "../code/snippet.tsx";
import { escaped, visible } from "../words.ts";

/** Parsing can take quadratic time, and drawing recurses. What is longer or deeper shows as plain text. */
const [MOST_LENGTH, MOST_DEPTH] = [30_000, 24];
const SAFE_LINK = /^(https?:\/\/|mailto:)/i;
const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', "#39": "'", nbsp: "\u00a0" };

/**
 * Untrusted Markdown. Its tokens become elements directly, so no string is ever read as HTML: tags show as text, an
 * image shows as its link, and only web and mail links can be followed.
 */
export const Markdown = memo(function Markdown({ text }: { text: string }): ReactNode {
  const tokens = parse(text);
  return tokens ? <div className="markdown">{drawAll(tokens, 0)}</div> : <Snippet text={text} />;
});

function parse(text: string): Token[] | undefined {
  try {
    return text.length > MOST_LENGTH ? undefined : new Lexer({ gfm: true, breaks: true }).lex(text);
  } catch {
    // Nested too deeply for the parser's own stack.
    return undefined;
  }
}

function drawAll(tokens: readonly Token[], depth: number): ReactNode {
  return tokens.map((token, at) => (
    <Fragment key={at}>{depth > MOST_DEPTH ? visible(token.raw) : draw(token as MarkedToken, depth + 1)}</Fragment>
  ));
}

function draw(token: MarkedToken, depth: number): ReactNode {
  const inner = "tokens" in token && token.tokens ? drawAll(token.tokens, depth) : undefined;
  switch (token.type) {
    case "paragraph":
      return <p>{inner}</p>;
    case "heading":
      return createElement(`h${Math.min(6, token.depth + 2)}`, null, inner);
    case "blockquote":
    case "strong":
    case "em":
    case "del":
      return createElement(token.type, null, inner);
    case "br":
    case "hr":
      return createElement(token.type);
    case "code":
      return <Snippet text={token.text} language={token.lang?.split(" ")[0]} />;
    case "codespan":
      return <code>{visible(token.text)}</code>;
    case "list":
      return createElement(
        token.ordered ? "ol" : "ul",
        { start: token.start || undefined },
        drawAll(token.items, depth),
      );
    case "list_item":
      return <li>{inner}</li>;
    case "checkbox":
      return token.checked ? "☑ " : "☐ ";
    case "table":
      return drawTable(token, depth);
    case "link":
      return drawLink(token.href, inner);
    case "image":
      return drawLink(token.href, `[image: ${escaped(token.text || token.href.slice(0, 80))}]`);
    case "text":
      return (
        inner ?? visible(token.text.replace(/&(amp|lt|gt|quot|#39|nbsp);/g, (_, name: string) => ENTITIES[name] ?? ""))
      );
    case "escape":
      return token.text;
    case "html":
      return token.block ? <p className="verbatim">{visible(token.raw.trimEnd())}</p> : visible(token.raw);
    case "space":
    case "def":
      return null;
  }
}

function drawLink(href: string, children: ReactNode): ReactNode {
  if (!SAFE_LINK.test(href)) return <span title={escaped(href)}>{children}</span>;
  return (
    <a href={href} title={escaped(href)} target="_blank" rel="noopener noreferrer nofollow">
      {children}
    </a>
  );
}

function drawTable({ header, rows }: Tokens.Table, depth: number): ReactNode {
  const drawRow = (cells: Tokens.TableCell[], key: number): ReactNode => (
    <tr key={key}>
      {cells.map((cell, at) =>
        createElement(
          cell.header ? "th" : "td",
          { key: at, className: cell.align ?? undefined },
          drawAll(cell.tokens, depth),
        ),
      )}
    </tr>
  );
  return (
    <div className="table">
      <table>
        <thead>{drawRow(header, 0)}</thead>
        <tbody>{rows.map(drawRow)}</tbody>
      </table>
    </div>
  );
}

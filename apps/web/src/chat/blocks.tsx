import type { Block } from "@respool/client/browser";
import { subjectOf } from "@respool/model/preview";
import { Brain, Check, CircleX, CornerDownRight, Hourglass } from "lucide-react";
import type { ReactNode } from "react";
import { languageOf } from "../code/highlight.ts";
import { Snippet } from "../code/snippet.tsx";
import { Fold } from "../parts/fold.tsx";
import { Picture } from "../parts/picture.tsx";
import { escaped } from "../words.ts";
import { Markdown } from "./markdown.tsx";

export type Call = Extract<Block, { type: "tool-call" }>;
export type Result = Extract<Block, { type: "tool-result" }>;

/** `result` answers the block, if that is a call. */
export function BlockView({ block, result }: { block: Block; result?: Result }): ReactNode {
  switch (block.type) {
    case "text":
      return <Markdown text={block.text} />;
    case "image":
      return <Picture type={block.mediaType} base64={block.data} label="An image in the message" />;
    case "thinking":
      return (
        <Fold className="aside" summary={<Summary icon={<Brain />} name="Thinking" detail={block.text} />}>
          <Markdown text={block.text || "The provider withheld this."} />
        </Fold>
      );
    case "tool-call":
      return <CallView call={block} result={result} />;
    case "tool-result":
      return (
        <Fold className="tool" summary={<Summary icon={<CornerDownRight />} name="Result" detail="" />}>
          <ResultView result={block} />
        </Fold>
      );
  }
}

function CallView({ call, result }: { call: Call; result?: Result }): ReactNode {
  const { input } = call;
  const fields: [string, unknown][] =
    typeof input === "object" && input !== null && !Array.isArray(input) ? Object.entries(input) : [["input", input]];
  const path = fields.find(([name]) => /path$/i.test(name))?.[1];
  const icon = !result ? (
    <Hourglass aria-label="No result yet" />
  ) : result.isError ? (
    <CircleX className="failed" aria-label="Failed" />
  ) : (
    <Check className="passed" aria-label="Done" />
  );
  const languageFor = (name: string, value: unknown): string => {
    if (typeof value !== "string") return "json";
    return /^(command|cmd)$/.test(name) ? "bash" : typeof path === "string" && value !== path ? languageOf(path) : "";
  };
  return (
    <Fold className="tool" summary={<Summary icon={icon} name={call.name} detail={subjectOf(input)} />}>
      {fields.map(([name, value]) => (
        <div key={name} className="field">
          <span>{escaped(name)}</span>
          <Snippet text={textOf(value)} language={languageFor(name, value)} />
        </div>
      ))}
      {result && <ResultView result={result} />}
    </Fold>
  );
}

function ResultView({ result: { content, isError } }: { result: Result }): ReactNode {
  const parts = typeof content === "string" ? [{ type: "text" as const, text: content }] : content;
  return (
    <div className="field">
      <span className={isError ? "failed" : ""}>{isError ? "error" : "result"}</span>
      {parts.map((part, at) =>
        part.type === "text" ? (
          <Snippet key={at} text={part.text || "(empty)"} />
        ) : (
          <Picture key={at} type={part.mediaType} base64={part.data} label="An image in the result" />
        ),
      )}
    </div>
  );
}

function Summary({ icon, name, detail }: { icon: ReactNode; name: string; detail: string }): ReactNode {
  return (
    <>
      {icon}
      <strong className="cut">{escaped(name)}</strong>
      <span className="cut grow muted detail">{escaped(detail.slice(0, 200).replace(/\s+/g, " "))}</span>
    </>
  );
}

function textOf(value: unknown): string {
  return typeof value === "string" ? value : (JSON.stringify(value, null, 2) ?? "");
}

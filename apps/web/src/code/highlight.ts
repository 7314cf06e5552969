import bash from "highlight.js/lib/languages/bash";
import c from "highlight.js/lib/languages/c";
import cpp from "highlight.js/lib/languages/cpp";
import csharp from "highlight.js/lib/languages/csharp";
import css from "highlight.js/lib/languages/css";
import diff from "highlight.js/lib/languages/diff";
import go from "highlight.js/lib/languages/go";
import ini from "highlight.js/lib/languages/ini";
import java from "highlight.js/lib/languages/java";
import javascript from "highlight.js/lib/languages/javascript";
import json from "highlight.js/lib/languages/json";
import kotlin from "highlight.js/lib/languages/kotlin";
import makefile from "highlight.js/lib/languages/makefile";
import markdown from "highlight.js/lib/languages/markdown";
import php from "highlight.js/lib/languages/php";
import python from "highlight.js/lib/languages/python";
import ruby from "highlight.js/lib/languages/ruby";
import rust from "highlight.js/lib/languages/rust";
import sql from "highlight.js/lib/languages/sql";
import swift from "highlight.js/lib/languages/swift";
import typescript from "highlight.js/lib/languages/typescript";
import xml from "highlight.js/lib/languages/xml";
import yaml from "highlight.js/lib/languages/yaml";
import { createLowlight } from "lowlight";
import { fileName } from "../words.ts";

/** Some grammars take quadratic time, so longer texts and lines stay plain. */
const [MOST_LENGTH, MOST_LINE] = [150_000, 1000];

const lowlight = createLowlight({
  bash,
  c,
  cpp,
  csharp,
  css,
  diff,
  go,
  ini,
  java,
  javascript,
  json,
  kotlin,
  makefile,
  markdown,
  php,
  python,
  ruby,
  rust,
  sql,
  swift,
  typescript,
  xml,
  yaml,
});
lowlight.registerAlias({ bash: ["shell", "console"], xml: ["vue", "svelte"], css: ["scss", "less"] });

type Node = ReturnType<typeof lowlight.highlight>["children"][number];

export interface Token {
  text: string;
  className?: string;
}

/** A grammar is known by its file extensions too. */
export function languageOf(path: string): string {
  return fileName(path).split(".").at(-1) ?? "";
}

/** Each line as tokens. They are text and a class, and never markup. */
export function highlight(lines: readonly string[], language: string): Token[][] {
  const text = lines.join("\n");
  const fits = text.length <= MOST_LENGTH && lines.every(({ length }) => length <= MOST_LINE);
  if (!fits || !/^[\w+#-]+$/.test(language) || !lowlight.registered(language))
    return lines.map((line) => [{ text: line }]);
  const tokens: Token[][] = [[]];
  const walk = (node: Node, className?: string): void => {
    if (node.type === "element") {
      const [own] = (node.properties.className ?? []) as string[];
      for (const child of node.children) walk(child, own?.startsWith("hljs-") ? own : className);
    } else if (node.type === "text") {
      for (const [index, part] of node.value.split("\n").entries()) {
        if (index > 0) tokens.push([]);
        if (part !== "") tokens.at(-1)?.push({ text: part, className });
      }
    }
  };
  for (const node of lowlight.highlight(language, text).children) walk(node);
  return tokens;
}

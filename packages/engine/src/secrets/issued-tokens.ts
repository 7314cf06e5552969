import { createRequire } from "node:module";
import { threadEntry } from "@respool/store";
import type { SecretSpan } from "./span.ts";

/** Tokens that secretlint does not know, or knows in only some of their forms. */
const SHAPES: Record<string, RegExp> = {
  "anthropic-key": /sk-ant-[a-z]{2,8}\d\d-[\w-]{32,400}/,
  "openai-key": /sk-(?:proj|svcacct|admin|None)-[\w-]{40,400}/,
  "api-key": /sk-(?:or-v1-)?[A-Za-z0-9]{32,200}|xai-[A-Za-z0-9]{60,200}/,
  "aws-key-id": /(?:AKIA|ASIA)[A-Z0-9]{16}(?![A-Za-z0-9])/,
  "google-key": /AIza[\w-]{35}(?![\w-])|GOCSPX-[\w-]{28}|ya29\.[\w.-]{40,2000}/,
  "slack-token":
    /(?:xox[abeoprs]|xapp)-\d[A-Za-z0-9-]{20,250}|hooks\.slack\.com\/services\/T\w{5,40}\/B\w{5,40}\/\w{16,40}/,
  "stripe-key": /[sr]k_(?:live|test)_[A-Za-z0-9]{20,250}|whsec_[A-Za-z0-9+/]{32,100}/,
  "pypi-token": /pypi-AgE[\w-]{50,1000}/,
  "age-key": /AGE-SECRET-KEY-1[A-Z0-9]{58}/,
  "respool-token": /respool_[\w-]{32}(?![\w-])/,
  jwt: /(?<![_-])eyJ[\w-]{10,2000}\.eyJ[\w-]{10,16000}\.[\w-]{16,2000}/,
};

/** How the tokens start that secretlint's rules judge, by the rule's name. */
export const LIBRARY_PREFIXES: Record<string, RegExp> = {
  github: /gh[pousr]_|github_pat_/,
  gitlab: /glpat-/,
  npm: /npm_/,
  groq: /gsk_/,
  huggingface: /hf_/,
  linear: /lin_api_/,
  notion: /ntn_/,
  sendgrid: /SG\./,
  shopify: /shp(?:pa|ca|at|ss)_/,
  grafana: /glc_|glsa_/,
  "1password": /ops_ey/,
  "hashicorp-vault": /hv[sbr]\./,
  vercel: /vc[piark]_/,
  databricks: /dapi/,
  docker: /dckr_pat_/,
  figma: /figd_/,
};

const sources = (table: Record<string, RegExp>): string[] => Object.values(table).map(({ source }) => source);
const KINDS = Object.keys(SHAPES);
const SHAPE = new RegExp(`(?<![A-Za-z0-9])(?:(${sources(SHAPES).join(")|(")}))`, "g");
const CANDIDATE = new RegExp(`(?<![A-Za-z])(?:${sources(LIBRARY_PREFIXES).join("|")})[\\w.+/=-]{20}[\\w.+/=-]*`, "g");
/** From a manual, or a name such as `npm_config_registry`. */
const SAMPLE = /EXAMPLE|[xX]{8}|^[a-z]+(?:_[a-z]+){2,}$/;

/** Tokens that their issuer marks with a prefix, wherever they stand. */
export function issuedTokens(text: string): SecretSpan[] {
  const spans = judged([...text.matchAll(CANDIDATE)]);
  for (const match of text.matchAll(SHAPE)) {
    const kind = KINDS[match.indexOf(match[0], 1) - 1] ?? "token";
    spans.push({ kind, start: match.index, end: match.index + match[0].length });
  }
  return spans.filter(({ start, end }) => !SAMPLE.test(text.slice(start, end)));
}

/** The part of a secretlint rule that is used here. */
interface Rule {
  meta: { id: string };
  create(
    context: { createTranslator: () => () => void; report: (found: { range: [number, number] }) => void },
    options: object,
  ): { file(source: { content: string; filePath: string }): void };
}

let loaded: Rule[] | undefined;

/** Loaded on first use, which most daemons never come to. */
export function libraryRules(): Rule[] {
  loaded ??= (createRequire(threadEntry("daemon"))("./secret-rules.cjs") as { rules: Rule[] }).rules;
  return loaded;
}

/**
 * Asks secretlint's rules about the words that start as their tokens do. They are called directly:
 * its core is asynchronous, keeps timing marks for every text that it has seen, and is quadratic in what it finds.
 */
function judged(candidates: RegExpExecArray[]): SecretSpan[] {
  if (candidates.length === 0) return [];
  const source = { content: candidates.map(([word]) => word).join("\n"), filePath: "text" };
  const found: SecretSpan[] = [];
  for (const name of Object.keys(LIBRARY_PREFIXES)) {
    const rule = libraryRules().find(({ meta }) => meta.id === `@secretlint/secretlint-rule-${name}`);
    if (!rule) throw new Error(`secretlint has no rule for ${name}.`);
    const report = ({ range: [start, end] }: { range: [number, number] }): void =>
      void found.push({ kind: `${name}-token`, start, end });
    rule.create({ createTranslator: () => () => {}, report }, {}).file(source);
  }
  let [index, lineStart] = [0, 0];
  const lineEnd = (): number => lineStart + (candidates[index]?.[0].length ?? Number.POSITIVE_INFINITY);
  return found
    .sort((a, b) => a.start - b.start)
    .map(({ kind, start, end }) => {
      for (; start > lineEnd(); index++) lineStart = lineEnd() + 1;
      const shift = (candidates[index]?.index ?? 0) - lineStart;
      return { kind, start: start + shift, end: end + shift };
    });
}

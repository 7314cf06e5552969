import type { OpSummary, OpsReply } from "@respool/client";
import { Option } from "commander";
import type { Definition } from "../command.ts";
import { graphLines } from "../graph/graph-lines.ts";
import { Lanes } from "../graph/lanes.ts";
import { narrowed } from "../graph/narrow.ts";
import { childrenFirst, type GraphNode, nodeOf, sourceNodes, storyNodes } from "../graph/nodes.ts";
import type { Invocation } from "../invocation.ts";
import { wholeNumber } from "../option-values.ts";
import { pages } from "../pages.ts";
import { withPath } from "../path-argument.ts";
import type { Text } from "../terminal/text.ts";
import { opLines } from "../views/op.ts";

const PAGE_SIZE = 1000;

interface LogOptions {
  all?: boolean;
  graph?: boolean;
  limit?: number;
  by?: string;
  kind?: string;
  grep?: string;
  path?: string;
}

export const definition: Definition<[path?: string], LogOptions & { author?: string }> = {
  summary: "Tell the story of the session",
  description:
    "Lists the ops that led to the present, newest first: messages, tool calls and their results, file changes, " +
    "checkpoints, rewinds, merges, summaries, and the joins of concurrent work. The id that starts each line works as a ref.\n\n" +
    "An op must pass every filter that is given. Filters also search the branches that were merged.",
  arguments: { "[path]": "only ops that change this file, or any in this folder" },
  options: [
    new Option("--all", "also list ops that were rewound or are on another branch"),
    new Option("--graph", "draw lanes for branches, joins and merges, and list what merges brought in"),
    new Option("-n, --limit <count>", "list only the newest ops").argParser(wholeNumber(1)),
    new Option("--by <author>", "only this author's ops"),
    new Option("--author <name>", "after `log`, the same as --by").conflicts("by"),
    new Option("--kind <kinds>", "only these kinds, such as file.patched, or families, such as branch,session"),
    new Option("--grep <text>", "only messages that hold this text anywhere, in any case"),
  ],
  examples: [
    ["respool log -n 20", "what happened last"],
    ["respool log --all", "find work that a rewind took back"],
    ["respool log --graph --all", "see every branch; @ marks the head"],
    ["respool log --by codex -- src", "what one agent changed in a folder"],
    ["respool log --all --grep 'rm -rf'", "find a command, even if it was rewound"],
  ],
  async run(cli, [given], { author, by = author, ...rest }) {
    const options: LogOptions = { ...rest, by, path: given };
    const isFiltered = [by, given, rest.kind, rest.grep].some((filter) => filter !== undefined);
    if (cli.json) return { reply: await wholeLog(cli, options) };
    const linesOf = !options.graph ? logLines : isFiltered ? filteredGraph : options.all ? wholeGraph : storyGraph;
    return { lines: linesOf(cli, options), paged: true };
  },
};

async function wholeLog(cli: Invocation, options: LogOptions): Promise<OpsReply> {
  const ops: OpSummary[] = [];
  const reply: OpsReply = { ops, next: null, head: "" };
  for await (const page of logPages(cli, options)) {
    ops.push(...page.ops);
    reply.next = page.next;
    reply.head ||= page.head;
  }
  return reply;
}

async function* logPages(
  cli: Invocation,
  { all, by, kind, grep, path: given, limit: wanted = Infinity }: LogOptions,
): AsyncGenerator<OpsReply> {
  const ask = (cursor?: string, path?: string): Promise<OpsReply> =>
    cli.withSession((session, { signal }) =>
      session.log({ all, by, kind, grep, path, cursor, limit: Math.min(wanted, PAGE_SIZE) }, { signal }),
    );
  const fetchPage = (cursor?: string): Promise<OpsReply> =>
    given === undefined ? ask(cursor) : withPath(cli, given, (path) => ask(cursor, path));
  for await (const page of pages(fetchPage)) {
    // A pager may wait long before it asks for more.
    if (page.next !== null) await cli.pinCurrent();
    yield page;
    wanted -= page.ops.length;
    if (wanted <= 0) return;
  }
}

async function* logLines(cli: Invocation, options: LogOptions): AsyncGenerator<Text> {
  for await (const { ops } of logPages(cli, options)) yield* opLines(ops, cli.out.width);
}

async function* wholeGraph(cli: Invocation, options: LogOptions): AsyncGenerator<Text> {
  const lanes = new Lanes();
  for await (const { ops, head } of logPages(cli, options))
    yield* graphLines(lanes, ops.map(nodeOf), head, cli.out.width);
}

async function* storyGraph(cli: Invocation, options: LogOptions): AsyncGenerator<Text> {
  const { nodes, head } = await storyWithSources(cli, options);
  yield* graphLines(new Lanes(), nodes, head, cli.out.width);
}

/** Which lines join the ops that pass depends on those that do not, so the whole graph is read. */
async function* filteredGraph(cli: Invocation, options: LogOptions): AsyncGenerator<Text> {
  const { ops, head } = await wholeLog(cli, options);
  if (ops.length === 0) return;
  const nodes = options.all
    ? (await wholeLog(cli, { all: true })).ops.map(nodeOf)
    : (await storyWithSources(cli, {})).nodes;
  yield* graphLines(new Lanes(), narrowed(nodes, new Set(ops.map(({ id }) => id))), head, cli.out.width);
}

async function storyWithSources(cli: Invocation, options: LogOptions): Promise<{ nodes: GraphNode[]; head: string }> {
  const { limit = Infinity } = options;
  const { ops, next, head } = await wholeLog(cli, options);
  const story = storyNodes(ops, next === null);
  const sources = await sourceNodes(story, logPages(cli, { all: true }), limit);
  return { nodes: childrenFirst([...story, ...sources]).slice(0, limit), head };
}

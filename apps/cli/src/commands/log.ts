import type { OpSummary, OpsReply } from "@respool/client";
import { Option } from "commander";
import type { Definition } from "../command.ts";
import { graphLines } from "../graph/graph-lines.ts";
import { Lanes } from "../graph/lanes.ts";
import { childrenFirst, nodeOf, sourceNodes, storyNodes } from "../graph/nodes.ts";
import type { Invocation } from "../invocation.ts";
import { wholeNumber } from "../option-values.ts";
import { pages } from "../pages.ts";
import type { Text } from "../terminal/text.ts";
import { opLines } from "../views/op.ts";

const PAGE_SIZE = 1000;

interface LogOptions {
  all?: boolean;
  graph?: boolean;
  limit?: number;
}

export const definition: Definition<[], LogOptions> = {
  summary: "Tell the story of the session",
  description:
    "Lists the ops that led to the present, newest first: messages, tool calls and their results, file changes, " +
    "checkpoints, rewinds, merges, summaries, and the joins of concurrent work. The id that starts each line works as a ref.",
  options: [
    new Option("--all", "also list ops that were rewound or are on another branch"),
    new Option("--graph", "draw lanes for branches, joins and merges, and list what merges brought in"),
    new Option("-n, --limit <count>", "list only the newest ops").argParser(wholeNumber(1)),
  ],
  examples: [
    ["respool log -n 20", "what happened last"],
    ["respool log --all", "find work that a rewind took back"],
    ["respool log --graph --all", "see every branch; @ marks the head"],
  ],
  async run(cli, _, options) {
    if (cli.json) return { reply: await wholeLog(cli, options) };
    const linesOf = !options.graph ? logLines : options.all ? wholeGraph : storyGraph;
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

async function* logPages(cli: Invocation, { all, limit: wanted = Infinity }: LogOptions): AsyncGenerator<OpsReply> {
  const fetchPage = (cursor?: string): Promise<OpsReply> =>
    cli.withSession((session, { signal }) =>
      session.log({ all, cursor, limit: Math.min(wanted, PAGE_SIZE) }, { signal }),
    );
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
  const { limit = Infinity } = options;
  const { ops, next, head } = await wholeLog(cli, options);
  const story = storyNodes(ops, next === null);
  const sources = await sourceNodes(story, logPages(cli, { all: true }), limit);
  yield* graphLines(new Lanes(), childrenFirst([...story, ...sources]).slice(0, limit), head, cli.out.width);
}

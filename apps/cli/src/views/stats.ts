import type { StatsReply } from "@respool/client";
import { cell, clipped, table } from "../terminal/layout.ts";
import { cyan, dim, line, type Text, yellow } from "../terminal/text.ts";
import { ROLES } from "./op.ts";
import { section } from "./section.ts";
import { counted, number, opId, short } from "./words.ts";

const BAR_WIDTH = 16;
const EIGHTHS = " ▏▎▍▌▋▊▉";
const [MOST_KINDS, MOST_TURNS, MOST_MESSAGES] = [12, 20, 8];
const MOST_PREVIEW_WIDTH = 80;

type Message = StatsReply["messages"][number];

interface Row {
  tokens: number;
  cells: Text[];
}

/** Where a conversation's tokens go. Each range and id in it is one that `compact` and `drop` take. */
export function statsLines({ at, tokens: total, kinds, messages }: StatsReply, width: number): Text[] {
  if (messages.length === 0) return [line`The conversation at ${opId(at)} is empty.`];
  const chart = (heading: string, rows: Row[], most: number): Text[] => {
    const kept = new Set(largestFirst(rows).slice(0, most));
    const lines = barLines(
      rows.filter((row) => kept.has(row)),
      total,
    ).map((row) => clipped(row, width - 2));
    return section(heading, lines, rows.length > most ? `the largest ${most} of ${number(rows.length)}` : undefined);
  };
  const turns = turnRows(messages);
  const pinned = messages.filter((message) => message.pinned).map((message) => messageRow(message).cells);
  const size = `${counted(messages.length, "message")} and ${counted(turns.length, "turn")}`;
  return [
    line`About ${counted(total, "token")} at ${opId(at)}, in ${size}.`,
    ...chart(
      "By kind",
      kinds.map(({ name, tokens }) => ({ tokens, cells: [name] })),
      MOST_KINDS,
    ),
    ...chart("By turn", turns, MOST_TURNS),
    ...chart("By message", largestFirst(messages).map(messageRow), MOST_MESSAGES),
    ...section(
      "Pinned",
      table(pinned).map((row) => clipped(row, width - 2)),
    ),
    "",
    dim("To shrink it, give a range or an id to `respool compact`, or use `--to <tokens>`."),
  ];
}

function turnRows(messages: readonly Message[]): Row[] {
  const turns: { after: string; first: Message; last: Message; tokens: number }[] = [];
  for (const message of messages) {
    const turn = turns.at(-1);
    if (turn?.first.turn === message.turn) Object.assign(turn, { last: message, tokens: turn.tokens + message.tokens });
    else turns.push({ after: turn?.last.op ?? "", first: message, last: message, tokens: message.tokens });
  }
  return turns.map(({ after, first, last, tokens }) => ({
    tokens,
    cells: [yellow(`${short(after)}..${short(last.op)}`), clipped(first.preview, MOST_PREVIEW_WIDTH)],
  }));
}

function messageRow({ op, role, tokens, preview }: Message): Row {
  return { tokens, cells: [opId(op), ROLES[role], clipped(preview, MOST_PREVIEW_WIDTH)] };
}

function largestFirst<T extends { tokens: number }>(rows: readonly T[]): T[] {
  return rows.toSorted((a, b) => b.tokens - a.tokens);
}

/** The longest bar is the largest row's. Shares are of the whole conversation. */
function barLines(rows: readonly Row[], total: number): Text[] {
  const largest = rows.reduce((most, { tokens }) => Math.max(most, tokens), 1);
  return table(
    rows.map(({ tokens, cells }) => {
      const share = `${Math.round((100 * tokens) / total)}%`.padStart(4);
      const count = number(tokens).padStart(number(total).length);
      return [line`${count} ${dim(share)} ${cyan(cell(bar(tokens / largest), BAR_WIDTH))}`, ...cells];
    }),
  );
}

function bar(fraction: number): string {
  const eighths = Math.ceil(fraction * BAR_WIDTH * 8);
  return "█".repeat(Math.floor(eighths / 8)) + EIGHTHS.charAt(eighths % 8).trim();
}

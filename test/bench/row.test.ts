import { expect, test } from "vitest";
import { judge, type Row, type Target } from "./row.ts";

const samples = [
  { name: "Respool", values: [9, 10, 500] },
  { name: "slow", values: [1000] },
  { name: "quick", values: [50] },
];

test.each<[Target, Row["statistic"], string, string | undefined]>([
  [{ timesBetter: 5 }, "median", "met", "quick"],
  [{ timesBetter: 5.01 }, "median", "missed", "quick"],
  [{ timesBetter: 100, than: "slow" }, "median", "met", "slow"],
  [{ timesBetter: 2, than: "absent" }, "median", "no peer", undefined],
  [{ atMostTimes: 2 }, "median", "met", "quick"],
  [{ atMostTimes: 2 }, "p99", "missed", "quick"],
  [{ under: 500 }, "median", "met", undefined],
  [{ under: 500 }, "max", "missed", undefined],
])("the target %j, by the %s, is %s", (target, statistic, outcome, peer) => {
  const verdicts = judge({ work: "Work", samples, statistic, targets: [target] });
  expect(verdicts.map((verdict) => [verdict.outcome, verdict.against?.name])).toEqual([[outcome, peer]]);
});

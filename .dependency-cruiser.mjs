/** @import { IConfiguration, IForbiddenRuleType } from "dependency-cruiser" */

const FRONT_END = ["client", "agents", "transcripts"];

/**
 * Each place, and the packages that it may import besides `model`. Imports point down this table.
 * @type {Record<string, string[]>}
 */
const LAYOUT = {
  "apps/cli": FRONT_END,
  "apps/web": FRONT_END,
  "apps/mcp": FRONT_END,
  "apps/pi": FRONT_END,
  "apps/daemon": ["engine", "server", "sync", "store", "client"],
  "apps/hub": ["server", "sync", "store"],
  "packages/agents": ["client", "transcripts"],
  "packages/server": ["sync", "store"],
  "packages/client": [],
  "packages/engine": ["sync", "checkout", "transcripts", "store"],
  "packages/sync": ["store"],
  "packages/checkout": ["store"],
  "packages/transcripts": [],
  "packages/store": [],
  "packages/model": [],
};

const PRODUCT = "^(apps|packages)/";
const UNIT_TEST = "\\.test\\.tsx?$";
const LISTED = `^(${Object.keys(LAYOUT).join("|")})/`;

/** @type {IForbiddenRuleType[]} */
const rules = [
  ...Object.entries(LAYOUT).map(([place, packages]) => ({
    name: `layout-of-${place.replace("/", "-")}`,
    comment: `${place} may import only: ${[...packages, "model"].join(", ")}.`,
    from: { path: `^${place}/` },
    to: { path: PRODUCT, pathNot: [`^${place}/`, `^packages/(${[...packages, "model"].join("|")})/`] },
  })),
  {
    name: "place-is-in-the-layout",
    comment: "Add a new app or package to LAYOUT, with what it may import.",
    from: { path: PRODUCT, pathNot: LISTED },
    to: {},
  },
  {
    name: "packages-by-name",
    comment: "Import another package as @respool/<name>, so that only what it exports is used.",
    from: { path: "^((?:apps|packages)/[^/]+)/" },
    to: { path: PRODUCT, pathNot: "^$1/", dependencyTypes: ["local"], dependencyTypesNot: ["aliased"] },
  },
  {
    name: "model-does-no-io",
    comment: "Of Node's modules, the model may use only crypto, zlib and buffer.",
    from: { path: "^packages/model/", pathNot: UNIT_TEST },
    to: { dependencyTypes: ["core"], pathNot: "^(node:)?(crypto|zlib|buffer)$" },
  },
  {
    name: "only-hubs-load-their-drivers",
    comment: "A daemon never loads pg, the S3 client or the metrics library.",
    from: { path: PRODUCT, pathNot: "^apps/hub/" },
    to: { path: "node_modules/(pg|@aws-sdk|prom-client)/" },
  },
  {
    name: "product-stands-alone",
    comment: "The product never imports tests or scripts.",
    from: { path: PRODUCT, pathNot: UNIT_TEST },
    to: { path: ["^(test|scripts)/", UNIT_TEST] },
  },
  {
    name: "unit-tests-use-only-support",
    comment: "From outside the packages, a unit test may import only test/support.",
    from: { path: `${PRODUCT}.*${UNIT_TEST}` },
    to: { path: "^(test|scripts)/", pathNot: "^test/support/" },
  },
  { name: "no-cycles", comment: "Type-only imports count too.", from: {}, to: { circular: true } },
  {
    name: "imports-resolve",
    comment: "An import that cannot be resolved would escape every other rule.",
    from: {},
    to: { couldNotResolve: true },
  },
];

/** @type {IConfiguration} */
export default {
  forbidden: rules.map((rule) => ({ ...rule, severity: "error" })),
  options: {
    doNotFollow: { path: "node_modules" },
    tsPreCompilationDeps: true,
    enhancedResolveOptions: { exportsFields: ["exports"], conditionNames: ["import", "node", "default", "types"] },
  },
};

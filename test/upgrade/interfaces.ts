import { readFileSync } from "node:fs";
import type { Command } from "commander";
import { addCommands, fullName, rootCommand } from "../../apps/cli/src/program.ts";
import { connectMcp } from "../mcp/connect.ts";
import { read } from "../support/files.ts";
import type { TestHome } from "../support/home.ts";
import { callable, fields, type Shape, whole } from "./breaks.ts";
import { sdkShape } from "./sdk-shape.ts";

/** Something that programs are written against. */
export interface Interface {
  /** Its snapshot as it is now. */
  text(home: TestHome): Promise<string>;
  shape(text: string): Shape;
}

type Content = { content?: Record<string, { schema: Shape }> };
interface Operation {
  parameters?: { name: string; in: string; required?: boolean; schema: Shape }[];
  requestBody?: Content;
  responses: Record<string, Content>;
}
interface Parameter {
  required: boolean;
  /** `none` for a switch, `one`, `optional` or `many`. */
  values: string;
  choices?: string[];
}

/** JSON with one line for each member, so that a change shows as those lines. */
function byLine(members: [string, unknown][]) {
  return `{\n${members.map(([name, value]) => `${JSON.stringify(name)}: ${JSON.stringify(value)}`).join(",\n")}\n}\n`;
}

function shapeOfEach<T>(shapeOf: (member: T) => Shape) {
  return (text: string) =>
    whole(Object.fromEntries(Object.entries<T>(JSON.parse(text)).map(([name, member]) => [name, shapeOf(member)])));
}

/** Rewording is no change. A field that is itself called `description` is an object, and stays. */
function withoutProse(json: string) {
  const isProse = (key: string, value: unknown) =>
    /^(description|summary|title)$/.test(key) && typeof value === "string";
  return JSON.parse(json, (key, value) => (isProse(key, value) ? undefined : value));
}

const http: Interface = {
  async text(home) {
    await home.connect();
    const { url, token } = JSON.parse(read(home.home, "daemon.json"));
    const reply = await fetch(`${url}/openapi.json`, { headers: { authorization: `Bearer ${token}` } });
    const paths: Record<string, Record<string, Operation>> = withoutProse(await reply.text()).paths;
    const operations = Object.entries(paths).flatMap(([path, methods]) =>
      Object.entries(methods).map(([method, operation]): [string, unknown] => [
        `${method.toUpperCase()} ${path}`,
        operation,
      ]),
    );
    return byLine(operations.sort(([a], [b]) => (a < b ? -1 : 1)));
  },
  shape: shapeOfEach(({ parameters = [], requestBody, responses }: Operation) => {
    const bodies = ({ content = {} }: Content = {}) => Object.entries(content);
    const takes = fields([
      ...parameters.map((one): [string, Shape, boolean] => [`${one.in} ${one.name}`, one.schema, !!one.required]),
      ...bodies(requestBody).map(([type, { schema }]): [string, Shape, boolean] => [type, schema, true]),
    ]);
    const replies = Object.entries(responses).flatMap(([status, reply]) =>
      bodies(reply).map(([type, { schema }]) => [`${status} ${type}`, schema]),
    );
    return callable(takes, whole(Object.fromEntries(replies)));
  }),
};

function parametersOf({ registeredArguments, options, parent }: Command): [string, Parameter][] {
  const globals = new Set(parent ? rootCommand().options.map(({ flags }) => flags) : []);
  return [
    ...registeredArguments.map(({ required, variadic, argChoices }, place): [string, Parameter] => [
      `argument ${place + 1}`,
      { required, values: variadic ? "many" : "one", choices: argChoices },
    ]),
    ...options.flatMap(({ flags, hidden, short, long, mandatory, variadic, required, optional, argChoices }) => {
      if (hidden && globals.has(flags)) return [];
      const values = variadic ? "many" : required ? "one" : optional ? "optional" : "none";
      const names = [short, long].filter((name) => name !== undefined);
      return names.map((name): [string, Parameter] => [name, { required: mandatory, values, choices: argChoices }]);
    }),
  ];
}

const cli: Interface = {
  async text() {
    const root = rootCommand();
    const commands = [root, ...(await addCommands(root)).keys()];
    return byLine(commands.map((command) => [fullName(command), Object.fromEntries(parametersOf(command))]));
  },
  shape: shapeOfEach((parameters: Record<string, Parameter>) => {
    const shapeOf = ({ values, choices }: Parameter): Shape => {
      const value = choices ? { enum: choices } : { type: "string" };
      const [none, many] = [{ type: "a switch" }, { type: "a list", items: value }];
      return { anyOf: { none: [none], optional: [none, value], many: [value, many] }[values] ?? [value] };
    };
    return callable(fields(Object.entries(parameters).map(([name, one]) => [name, shapeOf(one), one.required])));
  }),
};

const mcp: Interface = {
  async text(home) {
    const { client } = await connectMcp(home, home.folder(), "agent");
    const { tools } = await client.listTools().finally(() => client.close());
    const schemas = ({ inputSchema, outputSchema }: (typeof tools)[number]) =>
      JSON.stringify({ inputSchema, outputSchema });
    return byLine(tools.map((tool) => [tool.name, withoutProse(schemas(tool))]));
  },
  shape: shapeOfEach((tool: { inputSchema: Shape; outputSchema?: Shape }) =>
    callable(tool.inputSchema, tool.outputSchema),
  ),
};

const sdk: Interface = {
  async text() {
    const built = readFileSync(new URL("../../dist/client.d.ts", import.meta.url), "utf8");
    return built.replace(/^ *(\/\*\*.*?\*\/|\/\/#[^\n]*)\n/gms, "");
  },
  shape: sdkShape,
};

/** By the name of the snapshot. */
export const INTERFACES = { "openapi.json": http, "cli.json": cli, "mcp.json": mcp, "client.d.ts.txt": sdk };

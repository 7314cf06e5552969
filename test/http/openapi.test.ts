import { readFileSync } from "node:fs";
import * as api from "@respool/client/api";
import { expect, test } from "vitest";
import { z } from "zod";
import { httpApi } from "./api.ts";

const { send, ok, fails, start } = httpApi();

const content = z.record(z.string(), z.object({ schema: z.looseObject({}) }));
const parameter = z.object({
  name: z.string(),
  in: z.enum(["path", "query", "header"]),
  required: z.boolean().optional(),
  schema: z.looseObject({}),
});
const operation = z.strictObject({
  operationId: z.string(),
  summary: z.string(),
  security: z.array(z.unknown()).optional(),
  parameters: z.array(parameter).default([]),
  requestBody: z.object({ content }).optional(),
  responses: z.record(z.string().regex(/^(\d{3}|default)$/), z.object({ description: z.string(), content })),
});
const openApi = z.object({
  openapi: z.literal("3.1.0"),
  info: z.object({ title: z.string(), version: z.string() }),
  paths: z.record(z.string().startsWith("/"), z.partialRecord(z.enum(["get", "post", "put", "delete"]), operation)),
});

async function operations() {
  const { paths } = openApi.parse(await (await send("GET /openapi.json")).json());
  return Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, spec]) => ({ route: `${method.toUpperCase()} ${path}`, ...spec })),
  );
}

test("the OpenAPI document lists every route of the contract and of the SDK", async () => {
  const inSession = `POST messages, POST patches, POST leases, DELETE leases/{lease}, PUT leases/{lease}, POST checkpoints,
    GET ops, GET ops/{ref}, GET context, GET tree, GET files/{path}, GET objects/{hash}, POST rewind, POST undo, POST redo,
    POST materialize, GET events, GET status, GET diff`;
  const others = "GET /health, POST /v1/sessions, GET /v1/sessions, GET /v1/doctor, POST /v1/verify, POST /v1/stop";
  const expected = [
    ...others.split(", "),
    ...inSession.split(/,\s+/).map((route) => route.replace(" ", " /v1/sessions/{id}/")),
  ];
  expect((await operations()).map(({ route }) => route)).toEqual(expect.arrayContaining(expected));
});

test("each operation has its own id, declares its path's parameters, and has schemas that compile", async () => {
  const all = await operations();
  expect(new Set(all.map(({ operationId }) => operationId)).size).toBe(all.length);
  for (const { route, parameters, requestBody, responses, security } of all) {
    const declared = parameters.filter((given) => given.in === "path" && given.required).map(({ name }) => name);
    expect(declared, route).toEqual([...route.matchAll(/{(.*?)}/g)].map(([, name]) => name));
    expect(security, route).toEqual(route === "GET /health" ? [] : undefined);
    expect(
      parameters.some(({ name }) => name === "idempotency-key"),
      route,
    ).toBe(route.startsWith("POST"));
    expect(Object.keys(responses), route).toEqual(["200", "default"]);
    const bodies = [requestBody, ...Object.values(responses)].flatMap((body) => Object.values(body?.content ?? {}));
    for (const { schema } of [...parameters, ...bodies]) z.fromJSONSchema(schema);
  }
});

test("real replies fit the schemas that the document gives", async () => {
  const { at } = await start({ a: "1" });
  await send(`POST ${at}/messages`, { role: "user", content: "hello" });
  const reads = (await operations()).filter(
    ({ route }) => /^GET [^{]*({id}[^{]*)?$/.test(route) && !/(events|invite|export|plan)$/.test(route),
  );
  expect(reads.length).toBeGreaterThan(7);
  for (const { route, responses } of reads) {
    const schema = z.fromJSONSchema(responses[200]?.content["application/json"]?.schema ?? false);
    await ok(schema, route.replace("/v1/sessions/{id}", at).replace(/blame$/, "blame?path=a"));
  }
});

test("every route but /health needs the token", async () => {
  const { at, state } = await start();
  const before = await state();
  const routes = [...(await operations()).map(({ route }) => route), "GET /openapi.json", "GET /no/such/route"];
  for (const route of routes.filter((route) => route !== "GET /health")) {
    for (const authorization of ["", "Bearer wrong", "Bearer "]) {
      const reply = await fails(route.replace("/v1/sessions/{id}", at), undefined, { authorization });
      expect(reply, route).toMatchObject({ status: 401, code: "UNAUTHORIZED" });
    }
  }
  expect(await state()).toEqual(before);
  const { version } = JSON.parse(readFileSync(new URL("../../package.json", import.meta.url), "utf8"));
  expect(await ok(api.healthReply, "GET /health", undefined, { authorization: "" })).toMatchObject({
    ok: true,
    version,
  });
});

import { failureReply, whereSchema } from "@respool/client/api";
import {
  type Access,
  authorAt,
  type Call,
  catchUp,
  type Engine,
  folderAround,
  locate,
  type Scope,
  type Where,
  withWhereabouts,
} from "@respool/engine";
import type { FastifyInstance, FastifyReply, FastifyRequest, HTTPMethods } from "fastify";
import { z } from "zod";
import type { Calls } from "./calls.ts";

/** One route. Its schemas give the validator, the handler's types and the OpenAPI entry. */
interface Spec<Input, Reply> {
  /** Its `operationId`. */
  name: string;
  method: HTTPMethods;
  path: string;
  summary: string;
  /** The body of a POST or PUT, and otherwise the query. */
  input?: z.ZodType<Input>;
  /** A schema of JSON, or the media type of a reply that the handler sends itself. */
  reply: z.ZodType<Reply> | string;
}

export interface Handling<Input> {
  input: Input;
  call: Call;
  params: Record<string, string>;
  request: FastifyRequest;
  reply: FastifyReply;
}

type Result<Reply> = NoInfer<Reply> | Promise<NoInfer<Reply>>;

/** Adds routes to the daemon's app. */
export class Router {
  readonly engine: Engine;
  readonly calls: Calls;
  readonly #app: FastifyInstance;

  constructor(app: FastifyInstance, engine: Engine, calls: Calls) {
    this.#app = app;
    this.engine = engine;
    this.calls = calls;
  }

  add<Input, Reply>(
    spec: Spec<Input, Reply>,
    handle: (handling: Handling<Input>) => Result<Reply>,
    query?: z.ZodType,
  ): void {
    const { name, method, path, summary, input } = spec;
    const hasBody = method === "POST" || method === "PUT";
    const success = typeof spec.reply === "string" ? { content: { [spec.reply]: { schema: z.string() } } } : spec.reply;
    const [body, querystring] = hasBody ? [input, query] : [undefined, input ?? query];
    this.#app.route({
      method,
      url: path,
      schema: {
        operationId: name,
        summary,
        ...(body && { body }),
        ...(querystring && { querystring }),
        response: { 200: success, default: failureReply },
      },
      handler: (request, reply) => {
        const given = (hasBody ? request.body : request.query) as Input & { author?: string };
        const params = request.params as Record<string, string>;
        return this.calls.run(request, reply, given?.author, (call) =>
          handle({ input: given, call, params, request, reply }),
        );
      },
    });
  }

  /** A route under `/v1/sessions/:id`. Its handler gets the branch and checkout that the request means. `about` names the branch that it works on. */
  addToSession<Input, Reply>(
    spec: Spec<Input, Reply> & { access: Access; about?: (input: Input) => string },
    handle: (scope: Scope, handling: Handling<Input>) => Result<Reply>,
  ): void {
    const run = async (handling: Handling<Input>, where: Where): Promise<Reply> => {
      const scope = locate(this.engine, handling.params.id ?? "", where, spec.access, spec.about?.(handling.input));
      const author = (handling.input as { author?: string } | undefined)?.author ?? authorAt(this.engine, where);
      if (author !== undefined) handling.call.author = author;
      await catchUp(scope, spec.access === "move");
      return handle(scope, handling);
    };
    const located = (handling: Handling<Input>): Promise<Reply> => {
      const where = { ...(handling.request.query as Where), ...(handling.input as Where | undefined) };
      return run(handling, where).catch((error: unknown) => {
        const path = where.checkout ?? where.cwd;
        throw withWhereabouts(
          this.engine,
          () => (path === undefined ? undefined : folderAround(this.engine, path)),
          error,
        );
      });
    };
    this.add({ ...spec, path: `/v1/sessions/:id/${spec.path}` }, located, whereSchema);
  }
}

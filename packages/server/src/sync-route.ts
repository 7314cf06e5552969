import websocket from "@fastify/websocket";
import { LIMITS } from "@respool/model";
import { hangUp } from "@respool/sync";
import type { FastifyInstance, FastifyRequest } from "fastify";
import type { WebSocket } from "ws";

export const SYNC_PATH = "/v1/sync";

/** `admit` runs before the upgrade. It refuses by throwing, or gives the function that takes over the socket. */
export async function useSyncRoute(
  app: FastifyInstance,
  admit: (request: FastifyRequest) => Promise<(socket: WebSocket) => void>,
): Promise<void> {
  await app.register(websocket, {
    options: { maxPayload: LIMITS.frame },
    // The link that owns a socket hears its errors too, and reports them.
    errorHandler: () => {},
    preClose: async () => {
      for (const socket of app.websocketServer.clients) hangUp(socket);
      app.websocketServer.close();
    },
  });
  const admitted = new WeakMap<FastifyRequest, (socket: WebSocket) => void>();
  const preHandler = async (request: FastifyRequest): Promise<void> => void admitted.set(request, await admit(request));
  app.get(SYNC_PATH, { websocket: true, schema: { hide: true }, preHandler }, (socket, request) =>
    admitted.get(request)?.(socket),
  );
}

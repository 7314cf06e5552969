export interface HttpRequest {
  method: string;
  url: string;
  headers: Record<string, string>;
  body?: string;
  signal?: AbortSignal;
  /** The reply may be long or endless, so it must be passed on as it arrives. */
  streams?: boolean;
}

export interface HttpReply {
  status: number;
  /** Whole, or as it arrives. */
  body: Uint8Array | AsyncIterable<Uint8Array>;
}

/** Sends one request. It rejects only when no reply came. */
export type Transport = (request: HttpRequest) => Promise<HttpReply>;

/** Works wherever `fetch` does, browsers included. */
export async function fetchTransport({ url, method, headers, body, signal }: HttpRequest): Promise<HttpReply> {
  const reply = await fetch(url, { method, headers, body, signal });
  return { status: reply.status, body: chunksOf(reply) };
}

async function* chunksOf(reply: Response): AsyncGenerator<Uint8Array> {
  const reader = reply.body?.getReader();
  if (!reader) return;
  try {
    for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) yield chunk.value;
  } finally {
    await reader.cancel().catch(() => {});
  }
}

export async function readText(body: HttpReply["body"]): Promise<string> {
  // Node's own `Buffer` decodes without the cost of making a decoder.
  if (body instanceof Uint8Array) return "utf8Slice" in body ? body.toString() : new TextDecoder().decode(body);
  const decoder = new TextDecoder();
  let text = "";
  for await (const chunk of body) text += decoder.decode(chunk, { stream: true });
  return text + decoder.decode();
}

export async function readBytes(body: AsyncIterable<Uint8Array>): Promise<Uint8Array> {
  const chunks: Uint8Array[] = [];
  for await (const chunk of body) chunks.push(chunk);
  const bytes = new Uint8Array(chunks.reduce((sum, chunk) => sum + chunk.length, 0));
  let at = 0;
  for (const chunk of chunks) {
    bytes.set(chunk, at);
    at += chunk.length;
  }
  return bytes;
}

/** The `data` of each server-sent event. The daemon writes each on one line. */
export async function* readEvents(body: AsyncIterable<Uint8Array>): AsyncGenerator<string> {
  const decoder = new TextDecoder();
  let rest = "";
  for await (const chunk of body) {
    const lines = (rest + decoder.decode(chunk, { stream: true })).split("\n");
    rest = lines.pop() ?? "";
    for (const line of lines) if (line.startsWith("data: ")) yield line.slice("data: ".length);
  }
}

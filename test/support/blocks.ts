export const text = (text: string) => ({ type: "text" as const, text });
export const call = (id: string, name = "bash", input: unknown = {}) => ({
  type: "tool-call" as const,
  id,
  name,
  input,
});
export const result = (id: string, content = `result ${id}`, isError?: boolean) => ({
  type: "tool-result" as const,
  id,
  content,
  isError,
});
export const image = (mediaType = "image/png") => ({ type: "image" as const, mediaType, data: "aGk=" });

import type { Block, Message, Native } from "@respool/model";

/** Changes one text of an op. Its `name` is stored with the places of its placeholders, so names never change. */
export type Edit = (text: string, name: string) => string;

interface Worded extends Partial<Message> {
  message?: Message;
  label?: string;
  name?: string;
  guard?: string;
  reason?: string;
}

const LONGEST_NAME = 200;

/**
 * A copy of a body with each of its free texts edited: its message, its agent's own records, and its label or name.
 * Images, signatures and the ids that pair calls with results are left as they are.
 */
export function editTexts<Body extends object>(body: Body, edit: Edit): Body {
  const copy: Worded = { ...body };
  const { content, native, message, reason } = copy;
  if (content) copy.content = content.map((block, index) => editBlock(block, `${index}`, edit));
  if (native) copy.native = editNative(native, edit);
  if (message) copy.message = editTexts(message, edit);
  if (reason !== undefined) copy.reason = edit(reason, "reason");
  for (const field of ["label", "name", "guard"] as const) {
    const name = copy[field];
    if (name !== undefined) copy[field] = fitName(edit(name, field));
  }
  return copy as Body;
}

/** A placeholder may be longer than its value. */
function fitName(name: string): string {
  return name.length > LONGEST_NAME ? name.slice(0, LONGEST_NAME).toWellFormed() : name;
}

/** Whether values stand escaped in the text of this name. */
export function isJson(name: string): boolean {
  return name.endsWith(".input") || name.startsWith("native");
}

function editBlock(block: Block, name: string, edit: Edit): Block {
  switch (block.type) {
    case "image":
      return block;
    case "text":
    case "thinking":
      return { ...block, text: edit(block.text, name) };
    case "tool-call":
      return { ...block, input: editJson(block.input, `${name}.input`, edit) };
    case "tool-result": {
      const { content } = block;
      if (typeof content === "string") return { ...block, content: edit(content, name) };
      return { ...block, content: content.map((part, at) => editBlock(part, `${name}.${at}`, edit) as typeof part) };
    }
  }
}

function editNative(native: Native, edit: Edit): Native {
  const { agent, records, frame, midway, row, detached, ...others } = native;
  const copy = { ...native, records: records.map((record, index) => edit(record, `native.${index}`)) };
  if (frame) copy.frame = { ...frame, head: edit(frame.head, "native.head"), tail: edit(frame.tail, "native.tail") };
  if (Object.keys(others).length === 0) return copy;
  const edited = editJson(others, "native", edit);
  for (const field of edited === others ? [] : Object.keys(others)) delete (copy as Native)[field];
  return { ...copy, ...edited };
}

/** As one text, since it may be the name of a field that shows its value to be a secret. */
function editJson<T>(value: T, name: string, edit: Edit): T {
  if (value === undefined) return value;
  const text = JSON.stringify(value);
  const edited = edit(text, name);
  return edited === text ? value : (JSON.parse(edited) as T);
}

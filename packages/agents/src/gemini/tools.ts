/** Gemini's own tools that never write in the folder. Every other tool has hooks, so one that is new is covered. */
export const READ_ONLY_TOOLS: readonly string[] = [
  "read_file",
  "read_many_files",
  "list_directory",
  "glob",
  "grep_search",
  "google_web_search",
  "web_fetch",
  "get_internal_docs",
  "write_todos",
  "update_topic",
  "ask_user",
];

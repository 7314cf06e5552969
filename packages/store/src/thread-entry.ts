/** Where the build puts a worker thread's file. Node cannot run the source on a thread, so tests get that one too. */
export function threadEntry(name: string): URL {
  return new URL(`${import.meta.url.endsWith(".ts") ? "../../../dist" : "."}/${name}.js`, import.meta.url);
}

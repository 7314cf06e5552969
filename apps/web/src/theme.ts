import { recall, remember } from "./storage.ts";

/** The system's scheme holds until the other one is chosen. */
export function applyTheme(theme = recall("theme")): void {
  document.documentElement.dataset.theme = theme ?? "system";
}

export function toggleTheme(): void {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const { theme } = document.documentElement.dataset;
  const next = (theme === "system" ? system : theme) === "dark" ? "light" : "dark";
  remember("theme", next === system ? undefined : next);
  applyTheme(next === system ? "system" : next);
}

import "./styles/index.css";
import { QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import { App } from "./app.tsx";
import { cache } from "./daemon/cache.ts";
import { followLinks } from "./daemon/login.ts";
import { applyTheme } from "./theme.ts";

applyTheme();
followLinks();
createRoot(document.getElementById("page") as HTMLElement).render(
  <QueryClientProvider client={cache}>
    <App />
  </QueryClientProvider>,
);

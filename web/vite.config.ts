import { fileURLToPath } from "node:url";
import tailwindcss from "@tailwindcss/vite";
import { defineConfig } from "vite";

export default defineConfig({
  // Relative addresses let a proxy serve the gateway under any path.
  base: "./",
  plugins: [tailwindcss()],
  resolve: { alias: { "@": fileURLToPath(new URL("./src", import.meta.url)) } },
  build: {
    outDir: "../podmate/page",
    emptyOutDir: true,
    assetsInlineLimit: 0,
    // livekit-client is one large module, loaded only on demand.
    chunkSizeWarningLimit: 700,
    // Radix marks its modules "use client", which means nothing in a page with no server rendering.
    rolldownOptions: { onLog: (level, log, show) => log.code === "MODULE_LEVEL_DIRECTIVE" || show(level, log) },
  },
  server: { proxy: { "^/(v1/|readyz)": "http://127.0.0.1:8740" } },
  logLevel: "warn",
});

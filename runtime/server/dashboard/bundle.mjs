// Usage: node bundle.mjs MODULES OUTPUT.cpp
// Bundles the dashboard, with the packages in the folder MODULES, and writes the functions of page.hpp.
import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";

const [modules, output] = process.argv.slice(2);
const beside = (path) => fileURLToPath(new URL(path, import.meta.url));
const esbuild = createRequire(`${modules}/`)("esbuild");

const bundle = (path) =>
  esbuild.buildSync({ entryPoints: [beside(path)], nodePaths: [modules], bundle: true, minify: true, write: false })
    .outputFiles[0].text;
const source = (text) => `'sha256-${createHash("sha256").update(text).digest("base64")}'`;

const script = bundle("src/main.tsx");
const style = bundle("src/styles/index.css");
const page = readFileSync(beside("src/index.html"), "utf8")
  .replace("<style></style>", () => `<style>${style}</style>`)
  .replace("<script></script>", () => `<script>${script}</script>`);
const policy = [
  "default-src 'none'",
  `script-src ${source(script)}`,
  `style-src ${source(style)}`,
  "img-src data:",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
].join("; ");

writeFileSync(
  output,
  `#include "runtime/server/dashboard/page.hpp"

std::string_view skald::server::dashboardPage() { return R"dashboard(${page})dashboard"; }
std::string_view skald::server::dashboardPolicy() { return "${policy}"; }
`,
);

// The real binary, whose path is the first argument, and a real browser.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { launchChromium } from "./chromium.mjs";

const skald = process.argv[2];
const samples = ["order", "trip", "fulfilment", "returns"].map((name) =>
  fileURLToPath(new URL(`../../samples/${name}/${name}.saga`, import.meta.url)),
);

class Server {
  folder = mkdtempSync(join(tmpdir(), "skald-dashboard-"));
  tokens = {};

  constructor({ roles = [], source }) {
    const made = roles.map((role) =>
      JSON.parse(execFileSync(skald, ["token", `${role}-holder`, "--role", role, "--json"])),
    );
    for (const [index, role] of roles.entries()) this.tokens[role] = made[index].token;
    writeFileSync(join(this.folder, "skald.toml"), made.map(({ config }) => config).join(""));
    if (source) writeFileSync(join(this.folder, "own.saga"), source);
    this.sources = source ? ["own.saga"] : samples;
  }

  async start() {
    const address = this.url ? new URL(this.url).host : "127.0.0.1:0";
    const options = ["--data", "data", "--config", "skald.toml", "--listen", address];
    this.process = spawn(skald, ["run", ...this.sources, ...options], { cwd: this.folder });
    this.ended = once(this.process, "close");
    let log = "";
    this.process.stderr.on("data", (text) => (log += text));
    const [greeting] = await Promise.race([once(createInterface(this.process.stdout), "line"), this.ended]);
    assert.match(`${greeting}`, /^Listening/, log);
    this.url = greeting.split(" ").at(-1);
  }

  async stop() {
    this.process?.kill("SIGKILL");
    await this.ended;
  }

  async ask(path, body) {
    const headers = this.tokens.operate ? { Authorization: `Bearer ${this.tokens.operate}` } : {};
    const response = await fetch(`${this.url}/v1/${path}`, {
      headers,
      ...(body && { method: "POST", body: JSON.stringify(body) }),
    });
    return response.json();
  }

  send(type, data, more = {}) {
    return this.ask("messages", [{ type, data, ...more }]);
  }

  order(orderId, more) {
    return this.send("OrderSubmitted", { orderId, lines: [{ sku: "tea", quantity: 2 }], total: "12.50" }, more);
  }

  /** Takes the service's next command, which must be of this type, and hands in the result. */
  async answer(service, type, result = {}) {
    const { work } = await this.ask("work", { services: [service], max: 1, wait: "50s" });
    assert.equal(work[0]?.type, type);
    const { results } = await this.ask("work", { results: [{ id: work[0].id, ...result }] });
    assert.equal(results[0].outcome, "applied");
    return work[0];
  }
}

export const reply = (type, data = {}) => ({ type, data });
export const failure = (message) => ({ error: { message, transient: false } });

/** What a person does on a page. Each of these waits until it can be done. */
function visitorOf(page, server) {
  const dialog = page.getByRole("dialog");
  return {
    page,
    server,
    dialog,
    open: (path) => page.goto(`${server.url}/#/${path}`),
    sees: (text, within = page) => within.getByText(text).first().waitFor(),
    region: (name) => page.getByRole("region", { name, exact: true }),
    follow: (name) => page.getByRole("link", { name }).first().click(),
    press: (name, within = page) => within.getByRole("button", { name, exact: true }).click(),
    hasStatus: (status) => page.locator(".page-header .badge", { hasText: status }).waitFor(),
    node: (name, look = "") => page.locator(`.node${look}[data-name="${name}"]`),
    async confirm(verb, reason) {
      await dialog.getByLabel("Reason").fill(reason);
      await dialog.getByRole("button", { name: verb, exact: true }).click();
    },
  };
}

let browser;
export const closeBrowser = async () => (await browser)?.close();

/** Also fails on a script's error, a breach of the content security policy, or a request to anywhere else. */
export function scenario(name, act, options = {}) {
  test(name, async () => {
    browser ??= launchChromium();
    const server = new Server(options);
    const context = await (await browser).newContext({ viewport: { width: 1440, height: 900 }, ...options.context });
    try {
      await server.start();
      const page = await context.newPage();
      page.setDefaultTimeout(60_000);
      const mishaps = [];
      page.on("pageerror", (error) => mishaps.push(error.stack));
      page.on("console", (line) => /Content Security|Trusted/.test(line.text()) && mishaps.push(line.text()));
      page.on("request", (request) => request.url().startsWith(server.url) || mishaps.push(request.url()));
      await act(visitorOf(page, server));
      assert.deepEqual(mishaps, []);
    } finally {
      await context.close();
      await server.stop();
      rmSync(server.folder, { recursive: true });
    }
  });
}

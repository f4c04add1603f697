// An editor for the tests, on Microsoft's protocol package and its own text model.
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { createRequire } from "node:module";
import os from "node:os";
import path from "node:path";
import { test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";

export const repository = fileURLToPath(new URL("../..", import.meta.url));
export const skald = path.resolve(process.argv[2]);
export const extensionModule = createRequire(path.join(repository, "tools/vscode/package.json"));
const protocol = extensionModule("vscode-languageserver-protocol/node");
const { TextDocument } = extensionModule("vscode-languageserver-textdocument");

export const readSource = (name) => fs.readFileSync(path.join(repository, name), "utf8");
export const order = readSource("samples/order/order.saga");

/** Like `replace`, but the text must be there. */
export function changed(text, old, fresh) {
  assert.ok(text.includes(old), `no ${old}`);
  return text.replace(old, () => fresh);
}

export function seeds(count) {
  return process.env.SKALD_SEED
    ? [Number(process.env.SKALD_SEED)]
    : Array.from({ length: count }, (_, index) => index + 1);
}

/** Gives a function from a bound to a whole number below it. */
export function randomFrom(seed) {
  let state = BigInt(seed);
  return (bound) => {
    state = BigInt.asUintN(64, state * 6364136223846793005n + 1442695040888963407n);
    return Number(state >> 33n) % bound;
  };
}

export class Editor {
  documents = new Map();
  published = new Map();
  logs = [];
  waiting = [];

  constructor(files) {
    this.folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "skald é#")));
    for (const [name, text] of Object.entries(files)) this.write(name, text);
    this.process = spawn(skald, ["lsp"], { stdio: ["pipe", "pipe", "inherit"] });
    this.exited = once(this.process, "exit");
    this.connection = protocol.createProtocolConnection(this.process.stdout, this.process.stdin);
    this.connection.onClose(() => this.connection.dispose());
    this.connection.onNotification(protocol.LogMessageNotification.type, ({ message }) => this.logs.push(message));
    this.connection.onNotification(protocol.PublishDiagnosticsNotification.type, (params) => {
      this.published.set(this.nameOf(params.uri), params);
      for (const wake of this.waiting.splice(0)) wake();
    });
    this.connection.listen();
  }

  async start() {
    const textDocument = {
      completion: { completionItem: { snippetSupport: true } },
      documentSymbol: { hierarchicalDocumentSymbolSupport: true },
    };
    const rootUri = pathToFileURL(this.folder).href;
    this.server = await this.request("initialize", { processId: null, rootUri, capabilities: { textDocument } });
    await this.notify("initialized", {});
  }

  async stop() {
    await this.request("shutdown");
    await this.notify("exit");
    assert.deepEqual(await this.exited, [0, null]);
    assert.deepEqual(this.logs, []);
  }

  request = (...message) => this.connection.sendRequest(...message);
  notify = (...message) => this.connection.sendNotification(...message);
  uriOf = (name) => pathToFileURL(path.resolve(this.folder, name)).href;
  nameOf = (uri) => (uri.startsWith("file:") ? path.relative(this.folder, fileURLToPath(uri)) : uri);
  text = (name) => this.model(name).getText();

  write(name, text) {
    fs.mkdirSync(path.dirname(path.join(this.folder, name)), { recursive: true });
    fs.writeFileSync(path.join(this.folder, name), text);
  }

  /** An editor drops the byte order mark of a file that it reads. */
  model(name) {
    if (this.documents.has(name)) return this.documents.get(name);
    const text = fs.readFileSync(path.resolve(this.folder, name), "utf8").replace(/^\uFEFF/, "");
    return TextDocument.create(this.uriOf(name), "saga", 0, text);
  }

  /** Opens a file or replaces its text, without saving. */
  async set(name, text = this.text(name)) {
    if (this.documents.has(name)) return this.change(name, { text });
    const uri = this.uriOf(name);
    this.documents.set(name, TextDocument.create(uri, "saga", 1, text));
    await this.notify("textDocument/didOpen", { textDocument: { uri, languageId: "saga", version: 1, text } });
  }

  async change(name, change) {
    const { uri, version } = this.documents.get(name);
    // `update` alone miscounts the lines when an edit joins a CR to an LF.
    const text = TextDocument.update(this.documents.get(name), [change], version).getText();
    this.documents.set(name, TextDocument.create(uri, "saga", version + 1, text));
    const textDocument = { uri, version: version + 1 };
    await this.notify("textDocument/didChange", { textDocument, contentChanges: [change] });
  }

  async close(name) {
    this.documents.delete(name);
    await this.notify("textDocument/didClose", { textDocument: { uri: this.uriOf(name) } });
  }

  async apply({ changes }) {
    for (const [uri, edits] of Object.entries(changes)) {
      await this.set(this.nameOf(uri), TextDocument.applyEdits(this.model(this.nameOf(uri)), edits));
    }
  }

  /** Waits for the diagnostics of the current version, and for them to meet a condition. */
  async diagnostics(name, holds = () => true) {
    for (;;) {
      const last = this.published.get(name);
      if (last && last.version === this.documents.get(name)?.version && holds(last.diagnostics))
        return last.diagnostics;
      await new Promise((wake) => this.waiting.push(wake));
    }
  }

  /** Each as its code and the text that it marks. */
  async problems(name, holds) {
    return (await this.diagnostics(name, holds)).map(({ code, range }) => `${code} ${this.model(name).getText(range)}`);
  }

  /** `place` is an offset, or a piece of the file with `‸` for the cursor. */
  ask(method, name, place, more = {}) {
    const params = { textDocument: { uri: this.uriOf(name) }, ...more };
    if (typeof place === "string") {
      const start = this.text(name).indexOf(place.replace("‸", ""));
      assert.ok(start >= 0, `${name} has no ${place}`);
      place = start + place.indexOf("‸");
    }
    if (place !== undefined) params.position = this.model(name).positionAt(place);
    return this.request(method.includes("/") ? method : `textDocument/${method}`, params);
  }

  /** `file: its line, with the range in «»`. */
  show({ uri, range: { start, end } }) {
    const line = this.text(this.nameOf(uri)).split(/\r\n|\r|\n/)[start.line];
    const marked = `${line.slice(0, start.character)}«${line.slice(start.character, end.character)}»${line.slice(end.character)}`;
    return `${path.basename(fileURLToPath(uri))}: ${marked.trim()}`;
  }

  /** Saves, and runs the command line in the folder. */
  run(...words) {
    for (const [name, document] of this.documents) this.write(name, document.getText());
    const { status, stdout, stderr } = spawnSync(skald, words, { cwd: this.folder, encoding: "utf8" });
    assert.equal(status, 0, stdout + stderr);
    return stdout;
  }
}

/** A test with a server of its own, in a folder that holds `files`. */
export function editorTest(name, files, body) {
  test(name, { timeout: 600_000 }, async () => {
    const editor = new Editor(files);
    try {
      await editor.start();
      await body(editor);
      await editor.stop();
    } finally {
      editor.process.kill();
      fs.rmSync(editor.folder, { recursive: true });
    }
  });
}

export const shop = Object.fromEntries(
  ["contracts", "order", "order_v1", "returns", "tests/order"].map((name) => [
    `${name}.saga`,
    readSource(`tests/lsp/shop/${name}.saga`),
  ]),
);

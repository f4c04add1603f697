import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";
import { editorTest, skald } from "./editor.mjs";

const frame = (body) => `Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`;
const request = (id, method, params) => frame(JSON.stringify({ jsonrpc: "2.0", id, method, params }));

function talk(...input) {
  const { status, stdout, stderr } = spawnSync(skald, ["lsp", "--stdio"], { input: input.join(""), encoding: "utf8" });
  const answers = stdout
    .split(/Content-Length: \d+\r\n\r\n/)
    .slice(1)
    .map(JSON.parse);
  return { status, stderr, outcomes: answers.map(({ error }) => error?.code ?? "ok") };
}

test("a bad message gets an error, and the next is answered", () => {
  const deep = "[".repeat(200_000) + "]".repeat(200_000);
  const { status, outcomes } = talk(
    request(1, "textDocument/hover", {}),
    request(2, "initialize", { rootUri: null, workspaceFolders: null, capabilities: {} }),
    frame("{nonsense"),
    frame(deep),
    frame(`{"id": 3, "method": "textDocument/hover", "params": ${deep}}`),
    request(4, "no/such"),
    request(5, "textDocument/hover", { textDocument: { uri: 7 } }),
    request("6", "textDocument/hover", {
      textDocument: { uri: "file:///no/such%zz.saga" },
      position: { line: 9, character: 9 },
    }),
    request(undefined, "$/cancelRequest", { id: 6 }),
    request(7, "shutdown"),
    request(8, "workspace/symbol", { query: "" }),
    request(undefined, "exit"),
  );
  assert.deepEqual(outcomes, [-32002, "ok", -32700, -32600, -32602, -32601, -32602, "ok", "ok", -32600]);
  assert.equal(status, 0);
});

test("it ends with 1 if the editor goes away or does not speak the protocol", () => {
  assert.equal(talk(request(1, "initialize", {})).status, 1);
  for (const [input, reason] of [
    ["Hello: there\r\n\r\n", /no Content-Length/],
    ["Content-Length: 999999999\r\n\r\n", /larger than 128 MiB/],
    ["x".repeat(5000), /header does not end/],
  ]) {
    const { status, stderr } = talk(input);
    assert.equal(status, 1);
    assert.match(stderr, reason);
  }
});

editorTest("a buffer with no file is served", {}, async (editor) => {
  const textDocument = { uri: "untitled:Untitled-1", languageId: "saga", version: 1, text: "const a = 1 const b = a" };
  await editor.notify("textDocument/didOpen", { textDocument });
  const [place] = await editor.request("textDocument/definition", {
    textDocument,
    position: { line: 0, character: 22 },
  });
  assert.deepEqual([place.uri, place.range.start.character], [textDocument.uri, 6]);
});

editorTest("a file past the compiler's limits gets that error, and empty answers", {}, async (editor) => {
  for (const text of ["{".repeat(5000), `// ${"x".repeat(9 << 20)}`]) {
    await editor.set("a.saga", text);
    assert.ok((await editor.diagnostics("a.saga")).some(({ code }) => code === "E0103"));
    assert.equal(await editor.ask("hover", "a.saga", 2), null);
    assert.deepEqual(await editor.ask("documentSymbol", "a.saga"), []);
  }
});

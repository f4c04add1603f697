import assert from "node:assert/strict";
import { editorTest, order, randomFrom, readSource, seeds, shop } from "./editor.mjs";

const sources = [
  order,
  ...Object.values(shop),
  readSource("samples/trip/trip.saga"),
  readSource("stdlib/approval.saga"),
];
const pieces = [
  ...'{}()[]".,:<>?=@|\\\n\r\0\uFEFF🧾é\ud83e',
  ...[
    "${",
    "/*",
    "//",
    "\r\n",
    "=>",
    "->",
    "?.",
    " on ",
    " goto ",
    " state ",
    " saga ",
    " fn ",
    " test ",
    " import ",
    "old.",
    "5m",
  ],
];
const placed = ["completion", "hover", "definition", "references", "documentHighlight", "prepareRename", "rename"];
const whole = ["documentSymbol", "formatting", "textDocument/semanticTokens/full", "skald/tests", "skald/diagram"];
const requestFailed = -32803;

function slip(random, text, source) {
  const start = random(text.length + 1);
  const from = random(source.length);
  const inserted = ["", pieces[random(pieces.length)], source.slice(from, from + random(80))][random(3)];
  return { start, end: Math.min(start + [0, 0, 1, 5, 40, 400][random(6)], text.length), inserted };
}

/** It often keeps the syntax whole, and so reaches the flow checks and their fixes. */
function lineEdit(random, text, source) {
  const start = text.lastIndexOf("\n", random(text.length + 1)) + 1;
  const lines = source.split("\n");
  const end = Math.max(start, text.indexOf("\n", start));
  return { start, end, inserted: random(3) ? "" : lines[random(lines.length)] };
}

function checkRanges(model, answer) {
  if (answer === null || typeof answer !== "object" || (answer.uri ?? model.uri) !== model.uri) return;
  if (answer.start && answer.end) {
    for (const end of [answer.start, answer.end]) assert.deepEqual(model.positionAt(model.offsetAt(end)), end);
    assert.ok(model.offsetAt(answer.start) <= model.offsetAt(answer.end));
  }
  for (const [key, inner] of Object.entries(answer)) {
    if (!key.startsWith("file:") || key === model.uri) checkRanges(model, inner);
  }
}

for (const seed of seeds(Number(process.env.SKALD_LSP_SEEDS ?? 16))) {
  editorTest(`random edits get sound answers, seed ${seed}`, shop, async (editor) => {
    const random = randomFrom(seed);
    const pick = (list) => list[random(list.length)];
    const source = sources[seed % sources.length];
    await editor.set("a.saga", source);
    for (let round = 1; round <= 40; round++) {
      if (round % 5 === 0) await editor.set("a.saga", source);
      const model = editor.model("a.saga");
      const text = model.getText();
      const isWhole = (offset) => !/[\ud800-\udbff][\udc00-\udfff]|\r\n/.test(text.slice(offset - 1, offset + 1));
      const { start, end, inserted } = random(2) ? lineEdit(random, text, source) : slip(random, text, source);
      if (!isWhole(start) || !isWhole(end)) continue;
      const range = { start: model.positionAt(start), end: model.positionAt(end) };
      await editor.change("a.saga", { range, text: inserted });
      const fresh = editor.model("a.saga");
      const everything = { start: { line: 0, character: 0 }, end: { line: 1e6, character: 1e6 } };
      checkRanges(fresh, await editor.ask("codeAction", "a.saga", undefined, { range: everything, context: {} }));
      checkRanges(fresh, await editor.ask(pick(whole), "a.saga"));
      for (const [method, offset] of [
        ["completion", start + 1],
        [pick(placed), random(text.length + 1)],
      ]) {
        await editor.ask(method, "a.saga", offset, { newName: pick(["Fresh", "fresh", "total"]) }).then(
          (answer) => checkRanges(fresh, answer),
          (error) => assert.equal(error.code, requestFailed, error.message),
        );
      }
    }
    // The same text, sent whole, gives the same diagnostics: no edit was lost.
    const problems = await editor.problems("a.saga");
    await editor.set("a.saga", editor.text("a.saga"));
    assert.deepEqual(await editor.problems("a.saga"), problems);
  });
}

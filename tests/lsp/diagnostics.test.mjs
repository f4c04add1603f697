import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import path from "node:path";
import { changed, editorTest, order, shop } from "./editor.mjs";

const none = (list) => list.length === 0;
const some = (list) => list.length > 0;

editorTest("diagnostics follow each edit of an unsaved file", {}, async (editor) => {
  await editor.set("new.saga", order);
  assert.deepEqual(await editor.problems("new.saga"), []);
  await editor.set("new.saga", changed(order, "after 30s { compensate to", "after 30s { goto"));
  assert.deepEqual(await editor.problems("new.saga"), ["E0301 goto Abandoned"]);
  const [{ severity, message, relatedInformation }] = await editor.diagnostics("new.saga");
  assert.equal(severity, 1);
  assert.match(message, /never undone.*\nhelp: write `compensate to Abandoned`/);
  assert.match(editor.show(relatedInformation[0].location), /call «ReserveStock»/);
  await editor.close("new.saga");
  await editor.diagnostics("new.saga", none);
});

editorTest("a syntax error hides no other error, and causes none", {}, async (editor) => {
  const wrong = changed(order, "tracking: shipped.tracking", "tracking: 5");
  for (const [old, broken] of [
    ["total = order.total", "total = order."],
    ["lines = order.lines", "lines ="],
    ["on StockReserved { goto Charging }", "on StockReserved { goto Charging"],
    ["on OutOfStock { goto Rejected }", "on OutOfStock {"],
    ["on fault { compensate to Abandoned }", "on fault\n    compensate to Abandoned\n    }"],
    ["failure Rejected", "failur Rejected"],
    ["event CancelRequested { orderId: string }", "event CancelRequested { orderId: }"],
    ["type Line { sku: string, quantity: int }", "type Line { sku: string, quantity: int"],
    ["command RecallOrder { orderId: string }", "comand RecallOrder { orderId: string }"],
    ["because declined.reason }", 'because "declined }'],
    ["data { lines: list<Line>, total: decimal }", "data { lines: list<Line, total: decimal }"],
  ]) {
    await editor.set("a.saga", changed(wrong, old, broken));
    const problems = await editor.problems("a.saga");
    assert.ok(
      problems.some((one) => one.startsWith("E01")),
      `${broken}: ${problems}`,
    );
    assert.deepEqual(
      problems.filter((one) => !one.startsWith("E01")),
      ["E0204 5"],
      broken,
    );
  }
});

editorTest("an unsaved edit reaches the files that import it, open or not", shop, async (editor) => {
  await editor.set("order.saga");
  assert.deepEqual(await editor.problems("order.saga"), []);
  await editor.set("contracts.saga", changed(shop["contracts.saga"], "reason: string", "why: string"));
  assert.deepEqual(await editor.problems("tests/order.saga", some), ["E0205 reason"]);
  await editor.set("contracts.saga", changed(shop["contracts.saga"], "{ code: string }", "{ code: strng }"));
  assert.deepEqual(await editor.problems("order.saga", some), ['E0201 "contracts.saga"']);
  await editor.close("contracts.saga");
  await editor.diagnostics("order.saga", none);
  await editor.diagnostics("tests/order.saga", none);
});

editorTest("files that change on disk are read again", { "a.saga": 'import "b.saga"\nconst a = b' }, async (editor) => {
  await editor.set("a.saga");
  assert.deepEqual(await editor.problems("a.saga"), ['E0101 "b.saga"']);
  editor.write("b.saga", "const b = 1");
  assert.match((await editor.ask("hover", "a.saga", "= ‸b")).contents.value, /const b: int = 1/);
  await editor.notify("workspace/didChangeWatchedFiles", { changes: [{ uri: editor.uriOf("b.saga"), type: 1 }] });
  await editor.diagnostics("a.saga", none);
});

editorTest(
  "an import of a pipe, or of a file that imports this one, is an error",
  { "b.saga": 'import "a.saga"' },
  async (editor) => {
    assert.equal(spawnSync("mkfifo", [path.join(editor.folder, "pipe")]).status, 0);
    await editor.set("a.saga", 'import "pipe"\nimport "b.saga"');
    assert.deepEqual((await editor.problems("a.saga")).sort(), ['E0101 "pipe"', 'E0109 "b.saga"']);
  },
);

editorTest("positions count UTF-16 units with any line ending and a byte order mark", {}, async (editor) => {
  const lines = ['const 数量 = "🧾é" + nope  const größe = 1', '/* 🧾🧾 */ const b = größe + 数量.size() + "𝒳"', ""];
  for (const mark of ["", "\uFEFF"]) {
    for (const ending of ["\n", "\r\n", "\r"]) {
      await editor.set("a.saga", mark + lines.join(ending));
      assert.deepEqual(await editor.problems("a.saga"), ["E0201 nope"]);
      const start = editor.text("a.saga").indexOf("nope");
      const [from, to] = [start, start + 4].map((offset) => editor.model("a.saga").positionAt(offset));
      await editor.change("a.saga", { range: { start: from, end: to }, text: '"🎉"' });
      const [place] = await editor.ask("definition", "a.saga", "= grö‸ße +");
      assert.equal(editor.show(place), 'a.saga: const 数量 = "🧾é" + "🎉"  const «größe» = 1');
      await editor.apply(await editor.ask("rename", "a.saga", "const ‸größe", { newName: "länge" }));
      assert.equal(
        editor.text("a.saga"),
        mark + lines.join(ending).replace("nope", '"🎉"').replaceAll("größe", "länge"),
      );
    }
  }
  editor.write("marked.saga", "\uFEFF/* 🧾 */ const far = 1\r\n");
  await editor.set("a.saga", 'import "marked.saga" const near = far');
  assert.deepEqual(
    (await editor.ask("definition", "a.saga", "= ‸far")).map((one) => editor.show(one)),
    ["marked.saga: /* 🧾 */ const «far» = 1"],
  );
});

import assert from "node:assert/strict";
import { changed, editorTest, randomFrom, readSource, seeds, shop } from "./editor.mjs";

const rename = async (editor, file, place, newName) =>
  editor.apply(await editor.ask("rename", file, place, { newName }));

editorTest("a name changes in every file, and nowhere else", shop, async (editor) => {
  for (const [file, place, old, fresh] of [
    ["order.saga", "on ‸Placed", "Placed", "Bestellt"],
    ["contracts.saga", "type ‸Line", "Line", "Posten"],
    ["tests/order.saga", "Tier.‸Gold", "Gold", "Größt"],
    ["tests/order.saga", "in ‸Unpaid", "Unpaid", "Offen"],
    ["order.saga", "saga ‸Order", "Order", "Auftrag"],
    ["order.saga", "on ‸Charged", "Charged", "Bezahlt"],
    ["order.saga", "‸Charging ->", "Charging", "Zahlend"],
    ["order.saga", "old.‸comment", "comment", "notiz"],
    ["order.saga", "{ ‸remember", "remember", "merke"],
    ["order.saga", "by ‸tracking", "tracking", "sendung"],
    ["returns.saga", "key ‸returnId", "returnId", "retoure"],
    ["returns.saga", "with ‸Settled", "Settled", "Erledigt"],
  ]) {
    const before = Object.keys(shop).map((name) => editor.text(name));
    await rename(editor, file, place, fresh);
    const expected = before.map((text) => text.replaceAll(new RegExp(`\\b${old}\\b`, "g"), fresh));
    assert.deepEqual(
      Object.keys(shop).map((name) => editor.text(name)),
      expected,
    );
  }
  editor.run("test", ".");
});

editorTest("a shorthand is spelled out, and a migration maps what it carried by name", shop, async (editor) => {
  await rename(editor, "order.saga", "Finished { orderId, ‸total }", "sum");
  assert.match(editor.text("order.saga"), /Finished \{ orderId, total: sum \}/);
  assert.match(editor.text("tests/order.saga"), /in Unpaid \{ sum: 12 \}/);
  await rename(editor, "contracts.saga", "string, ‸total", "gross");
  assert.match(editor.text("order.saga"), /Finished \{ orderId, gross: sum \}/);
  await rename(editor, "order.saga", "state ‸Packing", "Boxing");
  assert.match(
    editor.text("order.saga"),
    /migrate from 1 \{\n {4}Packing -> Boxing\n {4}sum = old.total\n {4}Charging/,
  );
  assert.equal(editor.text("order_v1.saga"), shop["order_v1.saga"]);
  editor.run("test", ".");
  editor.run("diff", "order_v1.saga", "order.saga");
});

editorTest("a key takes along the fields that correlate by it", shop, async (editor) => {
  await rename(editor, "order.saga", "key ‸orderId", "id");
  assert.match(editor.text("contracts.saga"), /event Placed \{\n {2}id: string/);
  assert.match(editor.text("order.saga"), /call Charge \{ orderId: id, amount/);
  assert.match(editor.text("order_v1.saga"), /key id: string/);
  editor.run("test", ".");
});

const twins = {
  "a.saga": "type Part { size: int } event Sent { part: Part } event Other {}",
  "b.saga": "type Piece { size: int } event Sent { part: Piece } event Taken {}",
  "far/c.saga": "event Sent { part: int }",
};

editorTest("files that meet by wire name stay matched", twins, async (editor) => {
  await assert.rejects(rename(editor, "a.saga", "‸Other", "Taken"), /a\.saga:1 and b\.saga:1 would then match/);
  await rename(editor, "a.saga", "‸size", "length");
  await rename(editor, "a.saga", "‸Sent", "Posted");
  assert.equal(editor.text("b.saga"), "type Piece { length: int } event Posted { part: Piece } event Taken {}");
  assert.equal(editor.text("far/c.saga"), twins["far/c.saga"]);
  await editor.set("b.saga", '@name("Posted") event Mine {}');
  await assert.rejects(rename(editor, "a.saga", "‸Posted", "Mailed"), /would no longer match/);
});

editorTest("a rename that would clash or change meaning is refused", shop, async (editor) => {
  for (const [file, place, name, reason] of [
    ["order.saga", "state ‸Paying", "Packing", /`Packing` is declared twice/],
    ["order.saga", "state ‸Paying", "paying", /must start with an upper-case letter/],
    ["order.saga", "state ‸Paying", "Two words", /is not a name/],
    ["order.saga", "state ‸Paying", "", /is not a name/],
    ["order.saga", "let ‸net", "if", /would give an error/],
    ["order.saga", "let ‸net", "total", /`total` at order\.saga:11 would then mean the declaration at order\.saga:10/],
    ["contracts.saga", "const ‸patience", "now", /would give an error|would then mean/],
    ["order.saga", "unique, ‸note", "comment", /would then match by name/],
    ["contracts.saga", "Declined { ‸reason", "orderId", /would then match by name/],
    ["order.saga", "time.‸addDays", "plus", /belongs to `std\.time`/],
    ["order.saga", "sta‸rt on", "begin", /no declared name/],
  ]) {
    await assert.rejects(rename(editor, file, place, name), reason, `${place} to ${name}`);
  }
  await assert.rejects(editor.ask("prepareRename", "contracts.saga", "money.‸roundEven"), /belongs to `std\.money`/);
  assert.equal((await editor.ask("prepareRename", "order.saga", "goto Pay‸ing")).placeholder, "Paying");
});

editorTest("in a broken file, only a name on the broken lines is refused", shop, async (editor) => {
  await editor.set(
    "order.saga",
    changed(shop["order.saga"], "on Declined { goto Unpaid }", "on Declined if { goto Unpaid }"),
  );
  await assert.rejects(
    rename(editor, "order.saga", "failure ‸Unpaid", "Open"),
    /hides what `Unpaid` means at order\.saga:21/,
  );
  await rename(editor, "order.saga", "state ‸Paying", "Billing");
  assert.doesNotMatch(editor.text("order.saga"), /Paying/);
});

for (const seed of seeds(5)) {
  const sample = ["order", "trip", "fulfilment", "payroll", "subscription"][seed % 5];
  const files = { "a.saga": readSource(`samples/${sample}/${sample}.saga`) };
  editorTest(`random renames leave a sample's tests passing, seed ${seed}`, files, async (editor) => {
    const random = randomFrom(seed);
    const flat = (list) => list.flatMap((one) => [one, ...flat(one.children ?? [])]);
    for (let round = 0; round < 15; round++) {
      const symbols = flat(await editor.ask("documentSymbol", "a.saga")).filter(({ detail }) => detail !== "test");
      const { name, selectionRange } = symbols[random(symbols.length)];
      const place = editor.model("a.saga").offsetAt(selectionRange.start);
      await rename(editor, "a.saga", place, `${name}_é${round}`).catch((error) =>
        assert.match(error.message, /`std\./),
      );
    }
    assert.match(editor.text("a.saga"), /_é/);
    editor.run("test", "a.saga");
  });
}

import assert from "node:assert/strict";
import fs from "node:fs";
import { fileURLToPath } from "node:url";
import { changed, editorTest, order, readSource, shop } from "./editor.mjs";

const shown = async (editor, ...question) => (await editor.ask(...question)).map((place) => editor.show(place));

editorTest("each kind of name leads to its declaration", shop, async (editor) => {
  for (const [file, place, expected] of [
    ["order.saga", "on Pla‸ced", "contracts.saga: event «Placed» {"],
    ["order.saga", "placed.‸lines", "contracts.saga: «lines»: list<Line>"],
    ["order.saga", "=> line‸.price", "map(«line» =>"],
    ["order.saga", "+ ‸vat(", "fn «vat»("],
    ["order.saga", "vat(‸net", "let «net» ="],
    ["order.saga", "Tier.‸Basic", "{ «Basic», Gold }"],
    ["order.saga", "goto ‸Paying", "state «Paying» {"],
    ["order.saga", "in(‸Packing", "state «Packing» {"],
    ["order.saga", "by ‸tracking", "«tracking»: string? unique"],
    ["order.saga", "‸amount: total", "«amount»: decimal"],
    ["order.saga", "result?.‸receipt", "Charged { «receipt»"],
    ["order.saga", "retry ‸careful", "policy «careful»"],
    ["order.saga", "after ‸patience", "const «patience»"],
    ["order.saga", "{ ‸remember(", "action «remember»("],
    ["order.saga", "${‸text}", "remember(«text»: string)"],
    ["order.saga", "‸Charging ->", "order_v1.saga: state «Charging»"],
    ["order.saga", "old.‸comment", "order_v1.saga: data { total: decimal, «comment»"],
    ["order.saga", "time.‸addDays", "std.time.saga: fn «addDays»("],
    ["order.saga", '"contr‸acts.saga"', "contracts.saga: «»import std.money"],
    ["contracts.saga", "money.‸roundEven", "std.money.saga: fn «roundEven»"],
    ["tests/order.saga", "lines: ‸basket", "let «basket» ="],
    ["tests/order.saga", 'expect ‸Order("', "order.saga: saga «Order» version 2"],
    ["tests/order.saga", "in ‸Unpaid", "failure «Unpaid»"],
    ["tests/order.saga", "{ ‸total: 12", "data { «total»: decimal, tier"],
    ["returns.saga", "publishes ‸Settled", "event «Settled»"],
    ["returns.saga", "key ‸returnId", "event Returned { «returnId»"],
  ]) {
    const found = await shown(editor, "definition", file, place);
    assert.ok(found.length === 1 && found[0].includes(expected), `${place}: ${found}`);
  }
  const both = await shown(editor, "definition", "order.saga", "Finished { orderId, ‸total");
  assert.deepEqual(
    both.map((place) => place.split(":")[0]),
    ["contracts.saga", "order.saga"],
  );
  assert.deepEqual(await editor.ask("definition", "order.saga", "sa‸ga Order"), []);
});

editorTest("a library opens as a read-only file in which navigation goes on", shop, async (editor) => {
  const [{ uri }] = await editor.ask("definition", "contracts.saga", "money.‸roundEven");
  assert.equal(fs.readFileSync(fileURLToPath(uri), "utf8"), readSource("stdlib/money.saga"));
  assert.equal(fs.statSync(fileURLToPath(uri)).mode & 0o222, 0);
  const name = editor.nameOf(uri);
  await editor.set(name);
  assert.deepEqual(await editor.problems(name), []);
  const places = await shown(editor, "references", name, "fn ‸roundEven", { context: { includeDeclaration: false } });
  assert.ok(
    places.some((place) => /^contracts\.saga: .* money\.«roundEven»/.test(place)),
    `${places}`,
  );
});

editorTest("hover shows types and doc comments", shop, async (editor) => {
  const hover = async (place) => (await editor.ask("hover", "order.saga", place))?.contents.value;
  assert.equal(
    await hover("placed.‸lines"),
    "```saga\nlines: list<Line>\n```\n\nIn `Placed`\n\nWhat is in the basket.",
  );
  assert.match(await hover("on ‸Placed"), /event Placed \{\n {2}orderId: string\n[^]*paid for a basket\.$/);
  assert.match(
    await hover("call ‸Charge"),
    /amount: decimal \}\n {2}returns Charged\n {2}rejects Declined\n```\n\nIn `payments`/,
  );
  assert.match(await hover("+ ‸vat"), /fn vat\(net: decimal, rate: decimal\) -> decimal[^]*The tax/);
  assert.match(await hover("let ‸net"), /net: decimal/);
  assert.match(await hover("goto ‸Paying"), /state Paying[^]*Waits for the money/);
  assert.match(await hover("retry ‸careful"), /policy careful \{ immediate 2, backoff 10s \}/);
  assert.match(await hover("(‸now"), /timestamp/);
  assert.match(await hover(".‸map("), /list<decimal>/);
  assert.equal(await hover("st‸art on"), undefined);
});

editorTest("references reach tests and files that are not open", shop, async (editor) => {
  const references = (file, place, includeDeclaration) =>
    shown(editor, "references", file, place, { context: { includeDeclaration } });
  assert.deepEqual((await references("contracts.saga", "event ‸Placed", false)).sort(), [
    'order.saga: given «Placed» { orderId: "o-1", lines: basket, tier: Tier.Gold }',
    "order.saga: start on «Placed» placed {",
    "order_v1.saga: start on «Placed» { total = 1  goto Charging }",
  ]);
  assert.equal((await references("order.saga", "failure ‸Unpaid", true)).length, 5);
  assert.equal((await references("contracts.saga", "type ‸Line", false)).length, 4);
  assert.equal((await editor.ask("documentHighlight", "order.saga", "let ‸net")).length, 3);
});

editorTest("navigation works in a half-typed file, also on the broken lines", {}, async (editor) => {
  const broken = changed(
    changed(order, "on OrderShipped shipped {", "on OrderShipped shipped if {"),
    "on OutOfStock { goto Rejected }",
    "on OutOfStock { goto",
  );
  await editor.set("a.saga", broken);
  assert.deepEqual(await shown(editor, "definition", "a.saga", "goto ‸Completed"), ["a.saga: success «Completed»"]);
  assert.deepEqual(await shown(editor, "definition", "a.saga", "goto ‸Shipping"), ["a.saga: state «Shipping» {"]);
  assert.match((await editor.ask("hover", "a.saga", "publish ‸OrderCompleted")).contents.value, /tracking: string/);
  assert.match((await editor.ask("hover", "a.saga", "declined.‸reason")).contents.value, /reason: string/);
});

editorTest("symbols", shop, async (editor) => {
  const tree = (list) => list.map(({ name, children }) => (children ? `${name}(${tree(children)})` : name)).join(" ");
  const outline = async (file) => tree(await editor.ask("documentSymbol", file));
  assert.equal(
    await outline("order.saga"),
    "Order(orderId total tier tracking note Paying Packing Done Unpaid remember)",
  );
  assert.equal(await outline("tests/order.saga"), '"a declined card ends the order"');
  assert.match(
    await outline("contracts.saga"),
    /^Tier\(Basic Gold\) .* payments\(Charge\(orderId amount\) Charged\(.* vat patience careful$/,
  );
  await editor.set("a.saga", order);
  assert.match(await outline("a.saga"), / Cancellable\(Reserving Charging\) Shipping /);
  const found = await editor.request("workspace/symbol", { query: "chagn" });
  assert.deepEqual(
    found.map(({ name }) => name),
    ["Charging", "Charging", "ChargeAgain", "ChargePayment"],
  );
  assert.equal(editor.show(found[2].location), "contracts.saga: command «ChargeAgain» { orderId: string }");
});

editorTest("semantic tokens tell a keyword from a name that is spelled like one", {}, async (editor) => {
  await editor.set("a.saga", '/* a\n b */ const state = "é" fn f(limit: int) = limit');
  const { tokenTypes } = editor.server.capabilities.semanticTokensProvider.legend;
  const { data } = await editor.ask("textDocument/semanticTokens/full", "a.saga");
  const lines = editor.text("a.saga").split("\n");
  const tokens = [];
  for (let line = 0, column = 0; data.length > 0; ) {
    const [down, right, length, type] = data.splice(0, 5);
    [line, column] = [line + down, (down > 0 ? 0 : column) + right];
    tokens.push(`${lines[line].slice(column, column + length)}=${tokenTypes[type]}`);
  }
  assert.equal(
    tokens.join(" "),
    '/* a=comment  b */=comment const=keyword state=variable "=string é=string "=string fn=keyword f=function ' +
      "limit=variable int=type limit=variable",
  );
});

editorTest("formatting gives what `skald fmt` does, and leaves a broken file alone", {}, async (editor) => {
  const format = () => editor.ask("formatting", "a.saga", undefined, { options: { tabSize: 2, insertSpaces: true } });
  const messy = changed(changed(order, "goto Reserving", "goto     Reserving // é"), "  success", "success");
  for (const text of [messy, messy.replaceAll("\n", "\r\n"), `\uFEFF  ${messy}`, order.trimEnd(), "const  é=1"]) {
    await editor.set("a.saga", text);
    await editor.apply({ changes: { [editor.uriOf("a.saga")]: await format() } });
    editor.write("b.saga", text);
    editor.run("fmt", "b.saga");
    assert.equal(editor.text("a.saga").replace(/^\uFEFF/, ""), editor.text("b.saga"));
    assert.deepEqual(await format(), []);
  }
  await editor.set("a.saga", "saga {");
  assert.equal(await format(), null);
});

editorTest("the extension's requests", shop, async (editor) => {
  const [{ name, range }] = await editor.ask("skald/tests", "tests/order.saga");
  assert.deepEqual([name, range.start.line], ["a declined card ends the order", 2]);
  assert.equal(
    (await editor.ask("skald/diagram", "order.saga")).dot,
    editor.run("graph", "order.saga", "--format", "dot"),
  );
  await editor.set("a.saga", changed(order, "after 30s { compensate to Abandoned }", ""));
  assert.match((await editor.ask("skald/diagram", "a.saga")).dot, /Reserving/);
  await editor.set("a.saga", changed(order, "goto Reserving", "goto Nowhere"));
  assert.match((await editor.ask("skald/diagram", "a.saga")).problem, /^a\.saga:\d+: `Order` has no state `Nowhere`/);
});

import assert from "node:assert/strict";
import { changed, editorTest, order, shop } from "./editor.mjs";

async function offers(editor, file, old, typed) {
  const text = changed(shop[file], old, typed);
  await editor.set(file, text.replace("‸", ""));
  const { items } = await editor.ask("completion", file, text.indexOf("‸"));
  await editor.close(file);
  return items;
}

/** Each case: a piece of the file, what is typed in its place, and the offers: all, or `+some -not`. */
function completes(name, file, cases) {
  editorTest(name, shop, async (editor) => {
    for (const [old, typed, expected] of cases) {
      const labels = (await offers(editor, file, old, typed)).map(({ label }) => label);
      if (!/^[-+]/.test(expected)) assert.equal(labels.join(" "), expected, typed);
      for (const [, sign, word] of expected.matchAll(/(?:^| )([-+])(\S+)/g)) {
        assert.equal(labels.includes(word), sign === "+", `${typed}: ${sign}${word} in ${labels}`);
      }
    }
  });
}

const states = "Paying Packing Done Unpaid";
const handler = "on Declined { goto Unpaid }";
const statement = "tier = placed.tier";

completes("states", "order.saga", [
  ["goto Paying", "goto ‸", states],
  ["goto Paying", "goto Pa‸ying", states],
  [handler, "on Declined { compensate to ‸", states],
  [handler, "on Declined { compensate to Unpaid else ‸ }", states],
  ["!in(Packing) || total > 0", "!in(Done, ‸", states],
  ["enter Paying", "enter ‸", states],
]);

completes("messages", "order.saga", [
  [handler, "on ‸", "Declined Placed Scanned Finished Fault Charged Charge ChargeAgain Refund all done settled fault"],
  [handler, "ignore Scanned, ‸", "+Finished -Paying -done"],
  [handler, "on fault ‸", "Charge"],
  [statement, "publish ‸", "Placed Scanned Finished Fault"],
  [statement, "send Re‸", "Charge ChargeAgain Refund"],
  ["undo Refund { orderId, receipt: result?.receipt } retry careful", "undo ‸", "Charge ChargeAgain Refund"],
  ["total > 0", "succeeded(‸)", "Charge"],
  ["compensate Charge to Unpaid", "compensate ‸", "Charge to pending parallel"],
]);

completes("fields and methods", "order.saga", [
  [statement, "tier = placed.‸", "orderId lines tier tip"],
  [statement, "tier = placed.tip?.‸", "amount currency"],
  [statement, "if placed.lines[0].‸", "sku quantity price"],
  [statement, "let heavy = placed.lines.filter(one => one.‸", "sku quantity price"],
  [statement, 'note = "to ${placed.‸}"', "orderId lines tier tip"],
  [statement, "note = note.‸", "+upper +split -sum -total"],
  [statement, "total = placed.lines.‸", "+size +map +first -upper"],
  [statement, "note = meta.‸", "id actor time headers"],
  [statement, "publish Finished { orderId, ‸ }", "total"],
  [statement, "publish Finished { ‸", "orderId total"],
  [handler, "on Declined no if no.‸", "reason"],
  [handler, "on Declined { note = request.‸ }", "orderId amount"],
  ["result?.receipt", "result?.‸", "receipt lines"],
  ["tracking == scan.code", "tracking == scan.‸", "code"],
]);

completes("values", "order.saga", [
  [statement, "total = ‸", "+net +placed +total +vat +patience +now +time -line -charged -request -goto"],
  [statement, "total = vat(‸", "+net +total"],
  [statement, "total = vat(vat(placed.‸", "orderId lines tier tip"],
  [statement, "tier = ‸", "+Tier.Gold +tier"],
  [statement, "if tier == ‸", "+Tier.Gold +tier"],
  [statement, "tier = Tier.‸", "Basic Gold"],
  [statement, "let due = time.‸", "+addDays +nextAt -vat"],
  [handler, "on Declined { note = ‸ }", "+request -placed"],
  ["after patience { compensate to Unpaid }", "after ‸", "+patience"],
]);

completes("keywords", "order.saga", [
  [statement, "‸", "+goto +let +publish +total +net +remember -orderId -state -on -saga"],
  [handler, "on Declined { commit  go‸ }", "+goto"],
  [handler, "‸", "+on +after +defer -saga -key"],
  ["success Done", "su‸", "+success +state +invariant -goto"],
  ["import std.time", "‸", "+saga +event +import -goto -state"],
  ["retry careful", "‸", "+retry +limit"],
  ["state Packing", "state ‸", ""],
  ["/// Waits for the money.", "/// goto ‸", ""],
  ['"UTC"', '"goto ‸"', ""],
  ["total > 0", "total > 1‸", ""],
]);

completes("policies and imports", "order.saga", [
  ["retry careful", "retry ‸", "careful retry.never retry.standard retry.patient retry.persistent"],
  ["retry careful", "retry retry.‸", "never standard patient persistent"],
  ["import std.time", "import std.‸", "+time +money +retry +approval"],
  ["import std.time", 'import "‸"', "contracts.saga order_v1.saga returns.saga tests/order.saga"],
]);

completes("migrations", "order.saga", [
  ["note = old.comment", "note = old.‸", "orderId total comment"],
  ["note = old.comment", "‸", "+Charging +note +drop -Paying"],
]);

completes("types", "contracts.saga", [
  ["code: string", "code: ‸", "+string +list +Line +Tier -vat -Placed"],
  ["code: string", "code: map<string, ‸", "+int +Line"],
  ["import std.money", "import std.approval\nconst first: approval.‸", "ApprovalNotice"],
  ["code: string", "code: string, ‸", ""],
  ["rate: decimal", "rate: ‸", "+decimal"],
  ["net * rate", "net * ‸", "+net +rate -total"],
  ["immediate 2,", "immediate 2, ‸", "+jitter +within"],
  ["rejects Declined { reason: string }", "‸", "+rejects +command -saga"],
]);

completes("tests", "tests/order.saga", [
  ["expect Charge { amount: 12 }", "‸", "+given +expect +advance -goto"],
  ["expect Charge { amount: 12 }", "expect ‸", "+Order +Charge +no +rejected"],
  ["expect Charge { amount: 12 }", "given ok ‸", "Charge ChargeAgain Refund"],
  ["amount: 12", "‸", "orderId amount"],
  ["lines: basket", "lines: ‸", "+basket"],
  ["in Unpaid { total: 12 }", "in ‸", states],
  ["total: 12 }", "total: 12, ‸ }", "orderId tier tracking note"],
]);

completes("choreographies", "returns.saga", [
  ["ends with Settled", "ends with ‸", "+Settled +Returned"],
  ["publishes Settled within 1h", "publishes Settled | ‸", "+Returned"],
]);

editorTest("`reply` offers what answers the saga's own commands", {}, async (editor) => {
  const saga = "saga Desk {\n  key orderId: string\n  start on ChargePayment { reply  }\n}\n";
  await editor.set("a.saga", order + saga);
  const { items } = await editor.ask("completion", "a.saga", "reply ‸ }");
  assert.deepEqual(
    items.map(({ label }) => label),
    ["PaymentCharged", "PaymentDeclined"],
  );
});

editorTest("an offer replaces the word, and brings its fields, type and doc comment", shop, async (editor) => {
  const offer = async (typed, label) =>
    (await offers(editor, "order.saga", statement, typed)).find((one) => one.label === label);
  const { textEdit, insertTextFormat } = await offer('note = "🧾"  send Ch‸x', "Charge");
  assert.deepEqual([textEdit.newText, insertTextFormat], ["Charge { orderId, amount: $1 }", 2]);
  assert.deepEqual([textEdit.range.start.character, textEdit.range.end.character], [22, 25]);
  const { detail, documentation } = await offer("tier = placed.‸", "lines");
  assert.deepEqual([detail, documentation.value], ["lines: list<Line>", "What is in the basket."]);
  assert.equal((await offers(editor, "order.saga", statement, "tier = ‸"))[0].label, "Tier.Basic");
});

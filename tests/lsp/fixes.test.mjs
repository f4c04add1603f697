import assert from "node:assert/strict";
import { changed, editorTest, order, shop } from "./editor.mjs";

async function fixesOf(editor, file, diagnostic) {
  return editor.ask("codeAction", file, undefined, { range: diagnostic.range, context: { diagnostics: [diagnostic] } });
}

/** Applies each fix in turn. All take the diagnostic away, and the first leaves the file with none at all. */
function fixes(name, source, code, titles, result, files = {}) {
  editorTest(name, files, async (editor) => {
    for (const text of [source, source.replaceAll("\n", "\r\n")]) {
      await editor.set("a.saga", text);
      const diagnostic = (await editor.diagnostics("a.saga")).find((one) => one.code === code);
      assert.ok(diagnostic, `${await editor.problems("a.saga")}`);
      const actions = (await fixesOf(editor, "a.saga", diagnostic)).filter((one) => one.diagnostics[0].code === code);
      assert.deepEqual(
        actions.map(({ title }) => title),
        titles,
      );
      for (const action of actions) {
        await editor.set("a.saga", text);
        await editor.apply(action.edit);
        const left = await editor.diagnostics("a.saga");
        assert.ok(
          left.every((one) => one.message !== diagnostic.message && one.code >= "E03"),
          action.title,
        );
        assert.equal(/[^\r]\n/.test(editor.text("a.saga")), text === source, "it keeps the line endings");
        if (action !== actions[0]) continue;
        assert.deepEqual(left, []);
        assert.ok(editor.text("a.saga").replaceAll("\r", "").includes(result), editor.text("a.saga"));
        editor.run("check", "a.saga");
      }
    }
  });
}

const failures = ["Rejected", "Cancelled", "Abandoned"];
const small = (states) => `event Go { id: int }\nevent Next { id: int }\nevent Last { id: int }
saga Small {\n  key id: int\n  start on Go { goto First }\n${states}\n  success Done\n}\n`;

fixes(
  "a missing handler for a refusal",
  changed(order, "      on PaymentDeclined declined { compensate to Cancelled because declined.reason }\n", ""),
  "E0307",
  [
    ...failures.map((to) => `Add \`on PaymentDeclined { compensate to ${to} }\` to \`Charging\``),
    "Add `on PaymentDeclined {}` to `Charging`",
  ],
  "Abandoned }\n      on PaymentDeclined { compensate to Rejected }\n    }",
);

fixes(
  "a missing handler for a success",
  small("  state First { call Ask {}  after 1s { goto Done } }") + "service s { command Ask {} returns Told {} }",
  "E0307",
  ["Add `on Told {}` to `First`"],
  "after 1s { goto Done }  on Told {} }",
);

fixes(
  "a missing timeout",
  changed(order, "    after 2d { compensate to Abandoned }\n", ""),
  "E0305",
  [
    ...failures.map((to) => `Add \`after 1h { compensate to ${to} }\` to \`Shipping\``),
    'Add `wait forever "say why"` to `Shipping`',
  ],
  "    reject CancelRequested\n    after 1h { compensate to Rejected }\n  }",
);

fixes(
  "a timeout in a saga with no failure state",
  small("\tstate First {\n\t\ton Next { goto Done }\n\t}"),
  "E0305",
  ["Add `after 1h { compensate to TimedOut }` to `First`", 'Add `wait forever "say why"` to `First`'],
  "\t\tafter 1h { compensate to TimedOut }\n\t}\n  success Done\n  failure TimedOut\n}",
);

fixes(
  "a way out of a state with no body",
  small("  state First { after 1s { goto Second }  after 2s { goto Done } }\n  state Second"),
  "E0304",
  ["Add `after 1h { compensate to TimedOut }` to `Second`"],
  "  state Second {\n    after 1h { compensate to TimedOut }\n  }",
);

fixes(
  "a missing `compensate`",
  changed(order, "after 5m { compensate to", "after 5m { goto"),
  "E0301",
  ["Change to `compensate to Abandoned`", "Add `commit` to keep what was done"],
  "after 5m { compensate to Abandoned }",
);

fixes(
  "a pending call at success",
  changed(order, "after 2d { compensate to Abandoned }", "after 2d { goto Completed }"),
  "E0302",
  ["Change to `compensate pending to Completed`", "Add `commit` to keep what was done"],
  "after 2d { compensate pending to Completed }",
);

fixes(
  "an early event",
  small(
    "  state First {\n    on Next { goto Second }\n  }\n  state Second { on Last { goto Done } }\n  after 1h { goto Done }",
  ),
  "W0301",
  ["Add `defer Last` where it can arrive early", "Add `ignore Last` where it can arrive early"],
  "    on Next { goto Second }\n    defer Last\n  }",
);

fixes(
  "a misspelt state, or one that is yet to be declared",
  changed(order, "goto Shipping", "goto Shiping"),
  "E0201",
  [
    "Change to `Shipping`",
    ...["state Shiping {}", "success Shiping", "failure Shiping"].map((line) => `Add \`${line}\` to \`Order\``),
  ],
  "on PaymentCharged { goto Shipping }",
);

fixes(
  "missing fields",
  changed(order, "ChargePayment { orderId, amount: total }", "ChargePayment {}"),
  "E0206",
  ["Add `orderId, amount: 0`"],
  "call ChargePayment { orderId, amount: 0 }\n",
);

fixes(
  "one more field",
  changed(order, "ReserveStock { orderId, lines }", "ReserveStock { lines }"),
  "E0206",
  ["Add `orderId`"],
  "call ReserveStock { orderId, lines }",
);

fixes(
  "a library that is not imported",
  'const a = money.decimalsOf("EUR")\n',
  "E0201",
  ["Add `import std.money`"],
  "import std.money\nconst a",
);

fixes(
  "a file that is not imported",
  "// Baskets.\nimport std.time\ntype Basket { lines: list<Line> }\n",
  "E0201",
  ['Add `import "shared/contracts.saga"`', "Change to `int`"],
  '// Baskets.\nimport "shared/contracts.saga"\nimport std.time',
  { "shared/contracts.saga": shop["contracts.saga"] },
);

fixes("a semicolon", "const a = 1;\n", "E0104", ["Remove `;`"], "const a = 1\n");

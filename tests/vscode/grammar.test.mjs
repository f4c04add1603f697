import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { extensionModule, order, readSource, shop } from "../lsp/editor.mjs";

const textmate = extensionModule("vscode-textmate");
const oniguruma = extensionModule("vscode-oniguruma");
await oniguruma.loadWASM(fs.readFileSync(extensionModule.resolve("vscode-oniguruma/release/onig.wasm")));
const grammar = await new textmate.Registry({
  onigLib: Promise.resolve(oniguruma),
  loadGrammar: async () => JSON.parse(readSource("tools/vscode/syntaxes/saga.tmLanguage.json")),
}).loadGrammar("source.saga");

/** Each piece of the text with its innermost scope, and how many rules are open at the end. */
function highlight(text) {
  const pieces = [];
  let stack = textmate.INITIAL;
  for (const line of text.split("\n")) {
    const { tokens, ruleStack } = grammar.tokenizeLine(line, stack);
    for (const { startIndex, endIndex, scopes } of tokens)
      pieces.push([line.slice(startIndex, endIndex), scopes.at(-1)]);
    stack = ruleStack;
  }
  return { pieces, depth: stack.depth };
}

test("each kind of token has its scope", () => {
  for (const [text, word, scope] of [
    ["saga Größe version 2 {", "Größe", "entity.name.type"],
    ["  state Paying {", "state", "storage.type"],
    ["on Paid p { goto Done }", "goto", "keyword.control"],
    ["after 1h30m { commit }", "1h30m", "constant.numeric.duration"],
    ["after 1h30m { commit }", "commit", "keyword.control"],
    ["after 30sec {", "30sec", "invalid.illegal.number"],
    ["total = 1_000.50", "1_000.50", "constant.numeric"],
    ["data { lines: list<Line> }", "list", "support.type"],
    ["fn vat(net: decimal) = net", "vat", "entity.name.function"],
    ["key orderId: string", "orderId", "variable.other.property"],
    ["event E { state: string, if: int }", "state", "variable.other.property"],
    ["event E { state: string, if: int }", "if", "variable.other.property"],
    ["limit = order.retry", "limit", "variable.other"],
    ["limit = order.retry", "retry", "variable.other.property"],
    ["gotoé = 1", "gotoé", "variable.other"],
    ["tier = Tier.Gold", "Gold", "variable.other.enummember"],
    ['@name("a.b") event E', "@name", "storage.modifier.annotation"],
    ['x = "a ${ Line { n: 12 }.n } // goto"', "12", "constant.numeric"],
    ['x = "a ${ Line { n: 12 }.n } // goto"', " // goto", "string.quoted.double"],
    ['x = "\\u{1F4E6}\\q"', "\\u{1F4E6}", "constant.character.escape"],
    ['x = "\\u{1F4E6}\\q"', "\\q", "invalid.illegal.escape"],
    ['x = "never closed\ngoto Done', "goto", "keyword.control"],
    ["/// goto", "/// goto", "comment.line.documentation"],
    ["/* a\ngoto\n*/", "goto", "comment.block"],
  ]) {
    assert.equal(highlight(text).pieces.find(([piece]) => piece === word)?.[1], `${scope}.saga`, `${word} in ${text}`);
  }
});

test("it knows every keyword of the lexer", () => {
  const words = [...readSource("grammar/SkaldLexer.g4").matchAll(/^[A-Z_]+: '([a-z]+)';/gm)].map((match) => match[1]);
  assert.ok(words.length > 90);
  const isKnown = (word) =>
    [" Name", " name {", " name:", "(Name)"].some((rest) =>
      /^(keyword|storage|constant|support)\./.test(highlight(word + rest).pieces[0][1]),
    );
  assert.deepEqual(
    words.filter((word) => !isKnown(word)),
    [],
  );
});

test("correct files have nothing invalid, and leave nothing open", () => {
  for (const text of [
    order,
    ...Object.values(shop),
    readSource("stdlib/money.saga"),
    readSource("samples/trip/trip.saga"),
  ]) {
    const { pieces, depth } = highlight(text);
    assert.deepEqual(
      pieces.filter(([, scope]) => scope.startsWith("invalid")),
      [],
    );
    assert.equal(depth, 1);
  }
});

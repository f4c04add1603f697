import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import path from "node:path";
import { editorTest, readSource, repository, shop, skald } from "./editor.mjs";

const setUp = readSource("docs/editors.md").match(/```lua\n([^]*?)```/)[1];

editorTest("the documented lines give Neovim a working server", { ...shop, "init.lua": setUp }, async (editor) => {
  const homes = Object.fromEntries(
    ["CONFIG", "DATA", "CACHE", "STATE"].map((kind) => [`XDG_${kind}_HOME`, editor.folder]),
  );
  const env = {
    ...process.env,
    ...homes,
    PATH: `${path.dirname(skald)}:${process.env.PATH}`,
    SCRIPT: path.join(repository, "tests/lsp/neovim.lua"),
  };
  const words = ["--headless", "-n", "-i", "NONE", "-u", "init.lua", "order.saga", "-c", "lua dofile(vim.env.SCRIPT)"];
  const { status, stderr, error } = spawnSync("nvim", words, { cwd: editor.folder, env, encoding: "utf8" });
  assert.equal(status, 0, error ?? stderr);
  assert.match(editor.text("order.saga"), /note = "🧾" {2}goto Paying\n/);
  assert.match(editor.text("tests/order.saga"), /Placed \{ número: "o-1"/);
  editor.run("test", ".");
});

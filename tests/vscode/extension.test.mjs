// The parts of the packed extension that run without VS Code. Usage: extension.test.mjs SKALD VSIX
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { changed, editorTest, extensionModule, order, repository, skald } from "../lsp/editor.mjs";

async function load(name) {
  const source = fs.readFileSync(path.join(repository, "tools/vscode/src", name), "utf8");
  const { code } = await extensionModule("esbuild").transform(source, { loader: "ts" });
  return import(`data:text/javascript,${encodeURIComponent(code)}`);
}

function unpack(editor) {
  execFileSync("python3", ["-m", "zipfile", "--extract", process.argv[3], editor.folder]);
  return (name) => fs.readFileSync(path.join(editor.folder, "extension", name), "utf8");
}

editorTest("the package holds all that its manifest names, at Skald's version", {}, async (editor) => {
  const read = unpack(editor);
  const { main, version, contributes } = JSON.parse(read("package.json"));
  assert.equal(version, editor.server.serverInfo.version);
  assert.match(read("../extension.vsixmanifest"), new RegExp(`<Identity Id="skald" Version="${version}"`));
  for (const name of [contributes.grammars[0].path, contributes.languages[0].configuration]) JSON.parse(read(name));
  for (const { command } of contributes.commands) assert.ok(read(main).includes(`"${command}"`), command);
});

editorTest(
  "one test or all of a file's run",
  { "a.saga": changed(order, "in Abandoned", "in Completed") },
  async (editor) => {
    const { runTests } = await load("runner.ts");
    const file = path.join(editor.folder, "a.saga");
    const listed = await editor.ask("skald/tests", "a.saga");
    const all = await runTests(skald, file);
    assert.deepEqual(
      all.map(({ name, line }) => [name, line - 1]),
      listed.map(({ name, range }) => [name, range.start.line]),
    );
    assert.deepEqual(
      all.map(({ failure }) => failure && editor.text("a.saga").split("\n")[failure.line - 1].trim()),
      [undefined, 'expect Order("o-2") in Completed'],
    );
    assert.deepEqual(await runTests(skald, file, listed[0].name), [all[0]]);
    editor.write("a.saga", "saga {");
    await assert.rejects(runTests(skald, file), /E010/);
    await assert.rejects(runTests(path.join(editor.folder, "absent"), file), /ENOENT/);
  },
);

editorTest("the diagram is drawn and redrawn in a browser, with text as text and no request", {}, async (editor) => {
  const markup = "<img src=x onerror=alert(1)>";
  const { diagramPage } = await load("page.ts");
  const files = { "/": diagramPage("webview.js", "nonce"), "/webview.js": unpack(editor)("dist/webview.js") };
  const executablePath = execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
  const browser = await extensionModule("playwright-core").chromium.launch({ executablePath, timeout: 0 });
  try {
    const page = await browser.newPage();
    page.setDefaultTimeout(0);
    const seen = [];
    page.on("console", (message) => seen.push(message.text()));
    page.on("pageerror", (error) => seen.push(error.message));
    await page.route("**", (route) => {
      const { pathname } = new URL(route.request().url());
      seen.push(pathname);
      return route.fulfill({
        body: files[pathname] ?? "",
        contentType: pathname === "/" ? "text/html" : "text/javascript",
      });
    });
    await page.addInitScript("window.acquireVsCodeApi = () => ({ postMessage() {} })");
    await page.goto("http://localhost/");
    const show = async (text) => {
      await editor.set("a.saga", text);
      const drawing = { file: "a.saga", ...(await editor.ask("skald/diagram", "a.saga")) };
      await page.evaluate((message) => window.postMessage(message), drawing);
    };
    const labels = async (expected) => {
      await page.locator(`#picture[src*=${expected}]`).waitFor();
      return page.evaluate(async () => {
        await picture.decode();
        const svg = new DOMParser().parseFromString(decodeURIComponent(picture.src.split(",")[1]), "image/svg+xml");
        return [...svg.querySelectorAll("text")].map((text) => text.textContent.trim()).join(" ");
      });
    };

    await show(order);
    assert.match(await labels("Shipping"), /Order version 1.*call ChargePayment/);
    await show(
      changed(order.replaceAll("Shipping", "Sending"), "on OutOfStock {", `on OutOfStock o if o.sku != "${markup}" {`),
    );
    assert.ok((await labels("Sending")).includes(markup));
    await show(`import "${markup}"`);
    await page.locator("#problem").waitFor();
    assert.ok((await page.locator("#problem").textContent()).includes(markup));
    assert.ok(await page.locator("#picture[src*=Sending]").isVisible());
    assert.deepEqual(seen, ["/", "/webview.js"]);
  } finally {
    await browser.close();
  }
});

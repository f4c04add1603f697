// Usage: node open_in_modeller.mjs FILE...
// Opens each file in bpmn-js in Chromium, and prints as JSON its warnings and where its labels were really drawn.
// With SKALD_PICTURES set to a folder, it also saves a picture of each there.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

const executablePath = execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"], timeout: 300_000 });
const page = await browser.newPage();
await page.setContent('<body style="margin: 0"><div id="canvas" style="height: 100vh"></div>');
const bundle = new URL("node_modules/bpmn-js/dist/bpmn-modeler.production.min.js", import.meta.url);
await page.addScriptTag({ path: fileURLToPath(bundle) });

async function open(xml) {
  window.modeller ??= new BpmnJS({ container: "#canvas" });
  const { warnings } = await modeller.importXML(xml);
  const elements = modeller.get("elementRegistry").getAll();
  const labels = elements.filter((element) => element.type === "label");
  const overflowing = elements.filter((element) => {
    const text = element.type.endsWith("Task") && modeller.get("elementRegistry").getGraphics(element).querySelector("text");
    return text && text.getBBox().height > element.height;
  });
  return {
    warnings: warnings.map((warning) => warning.message),
    drawn: elements.filter((element) => element.type !== "label").map((element) => element.id),
    labels: Object.fromEntries(labels.map((label) => [label.labelTarget.id, [label.x, label.y, label.width, label.height]])),
    overflowing: overflowing.map((element) => element.id),
  };
}

const results = {};
for (const file of process.argv.slice(2)) {
  results[file] = await page.evaluate(open, readFileSync(file, "utf8"));
  if (!process.env.SKALD_PICTURES) continue;
  const { svg } = await page.evaluate(() => modeller.saveSVG());
  const picture = await browser.newPage();
  await picture.setContent(svg);
  await picture.locator("svg").screenshot({ path: join(process.env.SKALD_PICTURES, `${basename(file)}.png`), timeout: 0 });
  await picture.close();
}
console.log(JSON.stringify(results));
await browser.close();

// Usage: node time_pages.mjs URL PATH...
// Prints a line of JSON for each page: the median milliseconds until it is drawn with its data, on following a link and
// on a reload, and the requests that it makes.
import { launchChromium } from "./chromium.mjs";

const [url, ...paths] = process.argv.slice(2);
const rounds = 3;

/** Runs in the page. It is complete at the first frame with a heading, no request under way and nothing loading. */
function watch() {
  let open = 0;
  const { fetch } = window;
  window.fetch = async (...request) => {
    open++;
    const response = await fetch(...request);
    await response.clone().text();
    open--;
    return response;
  };
  window.drawn = async () => {
    do await new Promise(requestAnimationFrame);
    while (open > 0 || !document.querySelector("h1") || document.querySelector("[aria-busy]"));
    if (document.querySelector("[role=alert] .empty")) throw new Error(document.querySelector("main").innerText);
    return performance.now();
  };
  window.loaded = window.drawn();
}

async function follow(path) {
  const shown = (hash) =>
    new Promise((resolve) => {
      addEventListener("hashchange", () => setTimeout(resolve), { once: true });
      location.hash = hash;
    });
  await shown("#/nowhere");
  const began = performance.now();
  await shown(`#/${path}`);
  return (await window.drawn()) - began;
}

const browser = await launchChromium();
const context = await browser.newContext({ viewport: { width: 1440, height: 900 } });
await context.addInitScript(watch);
const page = await context.newPage();
const median = (times) => times.sort((a, b) => a - b)[rounds >> 1];
const requests = new Set();
page.on("request", (request) => requests.add(request.url().slice(url.length)));
for (const path of paths) {
  const [links, reloads] = [[], []];
  await page.goto(`${url}/#/${path}`);
  for (let round = 0; round < rounds; round++) {
    requests.clear();
    await page.reload();
    reloads.push(await page.evaluate(() => window.loaded));
    links.push(await page.evaluate(follow, path));
  }
  console.log(JSON.stringify({ link: median(links), reload: median(reloads), requests: [...requests] }));
}
await browser.close();

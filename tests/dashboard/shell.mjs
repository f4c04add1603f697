import assert from "node:assert/strict";
import { scenario } from "./support.mjs";

scenario(
  "a reader signs in on a shared link, and gets no payloads or actions",
  async ({ page, server, open, sees, press, region }) => {
    const signIn = async (token) => {
      await page.getByLabel("Access token").fill(token);
      await press("Sign in");
    };
    await server.order("o-1");
    await open("sagas/Order/instances/o-1");
    await signIn("not-a-token");
    await sees("does not know this token");
    await signIn(server.tokens.send);
    await sees("needs the role read");
    await signIn(server.tokens.read);
    await sees("start → Reserving", region("Timeline"));
    await page.reload();
    await sees("Payloads are hidden");
    assert.equal(await page.locator(".page-header button").count(), 0);

    await press("Sign out");
    await signIn(server.tokens.operate);
    await sees("12.50", region("Data"));
    await page.getByRole("button", { name: "Repair…" }).waitFor();
  },
  { roles: ["read", "send", "operate"] },
);

scenario(
  "an instance is found and paused with the keyboard alone",
  async ({ page, server, dialog, open, sees, hasStatus }) => {
    const keys = async (...names) => {
      for (const name of names) await page.keyboard.press(name);
    };
    await server.order("o-1");
    await server.order("o-2");
    await open("");
    await sees("Running sagas");
    await keys("?");
    await sees("Next row", dialog);
    await keys("Escape");
    await dialog.waitFor({ state: "detached" });
    await keys("g", "m");
    await sees("Queue age");
    await keys("/", "Enter");
    await sees("o-1");
    await keys("j", "j", "Enter");
    await page.getByRole("heading", { name: "o-1" }).waitFor();
    await hasStatus("Running");
    await keys("Tab", "Tab", "Tab", "Tab", "Enter");
    await dialog.locator("input:focus").waitFor();
    await page.keyboard.type("going home");
    await keys("Enter");
    await hasStatus("Paused");
  },
);

scenario(
  "the theme follows the system until it is switched",
  async ({ page, open, press }) => {
    const isDark = () =>
      page.evaluate(() => Number(getComputedStyle(document.body).backgroundColor.match(/\d+/)[0]) < 50);
    await open("");
    assert.equal(await isDark(), true);
    await press("Switch between light and dark");
    await page.reload();
    assert.equal(await isDark(), false);
  },
  { context: { colorScheme: "dark" } },
);

scenario(
  "no page is wider than a phone",
  async ({ page, server, open, sees }) => {
    await server.order("o".repeat(200));
    for (const [path, text] of [
      ["", "Running sagas"],
      ["runs", "Reserving"],
      ["sagas/Order", "Cancellable"],
      [`sagas/Order/instances/${"o".repeat(200)}`, "Open calls"],
      ["attention", "Nothing is stuck"],
      ["choreographies/Returns", "Reactions"],
      ["metrics", "inventory"],
    ]) {
      await open(path);
      await sees(text, page.locator("main"));
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390, path);
    }
  },
  { context: { viewport: { width: 390, height: 800 } } },
);

scenario("what is missing is explained, and a page outlasts a restart", async ({ server, open, sees }) => {
  await open("sagas/Order/instances/none");
  await sees(/Order.*none/);
  await open("nowhere");
  await sees("There is no such page");
  await server.order("o-1");
  await open("runs");
  await sees("o-1");
  await server.stop();
  await sees("The server does not answer");
  await sees("o-1");
  await server.start();
  await server.order("o-2");
  await sees("o-2");
});

import assert from "node:assert/strict";
import { reply, scenario } from "./support.mjs";

const trace = "0af7651916cd43dd8448eb211c80319c";

scenario(
  "an order is followed through its compensation",
  async ({ page, server, open, follow, sees, region, node, hasStatus }) => {
    await server.order("o-1");
    await server.answer("inventory", "ReserveStock", reply("StockReserved"));
    await open("");
    await follow("Order");
    await follow("o-1");
    await node("Charging", ".current").waitFor();
    await sees("ChargePayment", region("Open calls"));
    await sees("in 5m", region("Timers"));
    await sees("12.50", region("Data"));

    await server.answer("payments", "ChargePayment", reply("PaymentDeclined", { reason: "expired card" }));
    await hasStatus("Compensating");
    await sees("ReleaseStock", page.locator(".node.is-undo.current"));
    await sees("Sent", region("Undos"));

    await server.answer("inventory", "ReleaseStock");
    await hasStatus("Failed");
    await node("Cancelled", ".current").waitFor();
    await sees("expired card", region("Timeline"));
    await sees("Charging → Cancelled", region("Timeline"));
    assert.deepEqual(await page.locator(".edge-label.taken").allTextContents(), [
      "OrderSubmitted",
      "StockReserved",
      "PaymentDeclined",
    ]);
    assert.equal(await node("Shipping", ".dim").count(), 1);
  },
);

scenario(
  "a fault is drawn on its own arrow, not on the timeout that has the same undos",
  async ({ page, server, open, hasStatus, sees }) => {
    await server.order("o-1");
    await server.answer("inventory", "ReserveStock", reply("StockReserved"));
    await server.answer("payments", "ChargePayment", reply("PaymentCharged", { paymentId: "p" }));
    await server.answer("shipping", "ShipOrder", { error: { message: "no van" } });
    await open("sagas/Order/instances/o-1");
    await hasStatus("Compensating");
    await sees("RecallOrder", page.locator(".node.current"));
    assert.deepEqual((await page.locator(".edge-label.taken").allTextContents()).sort(), [
      "OrderSubmitted",
      "PaymentCharged",
      "StockReserved",
      "fault",
    ]);
  },
);

scenario(
  "a saga shows live counts, timeouts, faults, its table and its versions",
  async ({ page, server, open, follow, sees, region, node }) => {
    await server.order("o-1");
    await server.order("o-2");
    await open("sagas/Order");
    await node("Reserving").locator(".pill.info text", { hasText: "2" }).waitFor();
    await node("Reserving").locator(".pill", { hasText: "Pending timeouts: 2" }).waitFor();
    await server.answer("inventory", "ReserveStock", reply("StockReserved"));
    await server.answer("inventory", "ReserveStock", { error: { message: "down" } });
    await node("Reserving").locator(".pill", { hasText: "Faults: 1" }).waitFor();
    await sees("ReserveStock", region("Faults"));

    await node("Charging").click();
    await sees("o-1", region("Instances in Charging"));
    await sees("in 5m", region("Pending timeouts"));
    await follow("Transition table");
    await sees("compensate to Cancelled", page.getByRole("row", { name: /^Charging/ }));
    await follow("Versions");
    await sees("Current", region("Versions"));
  },
);

scenario(
  "search finds a key, an indexed value and a trace, and leads to children",
  async ({ page, server, open, follow, sees, region }) => {
    await server.order("o-1", { traceparent: `00-${trace}-b7ad6b7169203331-01` });
    await server.order("o-2");
    await server.send("FulfilmentRequested", { orderId: "f-1", customerId: "c-7", address: "here", amount: 1 });
    await server.answer("warehouse", "AllocateGoods", reply("GoodsAllocated"));
    await open("");
    for (const [text, key] of [
      ["o-2", "o-2"],
      [trace, "o-1"],
      ["c-7", "f-1"],
    ]) {
      await page.getByLabel("Search").fill(text);
      await page.keyboard.press("Enter");
      await page.getByRole("link", { name: key, exact: true }).waitFor();
      assert.deepEqual(await page.locator("a.lead").allTextContents(), [key]);
      await sees("Saga · stored state");
    }
    await follow("f-1");
    await region("Children").getByRole("link", { name: "f-1-1" }).click();
    await follow("Fulfilment f-1");
    await page.getByRole("heading", { name: "f-1", exact: true }).waitFor();
    await open("runs?q=nothing");
    await sees("No run matches");
  },
);

scenario("a long list is shown a page at a time", async ({ page, server, open, press }) => {
  const orders = Array.from({ length: 70 }, (_, n) =>
    reply("OrderSubmitted", { orderId: `o-${n}`, lines: [], total: 1 }),
  );
  await server.ask("messages", orders);
  await open("runs?saga=Order&state=Cancellable");
  await press("Show more");
  await page.locator("a.lead").nth(69).waitFor();
  assert.equal(new Set(await page.locator("a.lead").allTextContents()).size, 70);
});

function longSaga(states) {
  const each = (write) => Array.from({ length: states }, (_, n) => write(n + 1)).join("\n");
  const after = (n) => (n >= states ? "Done" : `Stage${n + 1}`);
  return `event Begun { id: string }
    service works { ${each((n) => `command Do${n} {} returns Did${n} {} returns Skipped${n} {} rejects Refused${n} {}\n command Undo${n} {}`)} }
    saga Long {
      key id: string
      start on Begun { goto Stage1 }
      on fault { compensate to Abandoned }
      ${each(
        (n) => `state Stage${n} {
          call Do${n} {} undo Undo${n} {}
          on Did${n} { goto ${after(n)} }
          on Skipped${n} { goto ${after(n % 4 === 1 ? n + 2 : n)} }
          on Refused${n} { compensate to Refused }
          after 5m { compensate to Abandoned }
        }`,
      )}
      success Done
      failure Refused
      failure Abandoned
    }`;
}

scenario(
  "a graph of 60 states has readable text and no boxes that overlap",
  async ({ page, open, node, press }) => {
    await open("sagas/Long");
    await node("Stage60").waitFor();
    const boxes = await page
      .locator(".node > rect, .edge-label")
      .evaluateAll((all) => all.map((it) => it.getBoundingClientRect().toJSON()));
    const overlap = (a, b) => a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
    assert.deepEqual(
      boxes.filter((box) => boxes.some((other) => overlap(box, other))),
      [],
    );
    assert.ok((await node("Stage1").locator(".title").boundingBox()).height >= 11);
    assert.ok((await page.locator(".edge").count()) < 90);
    await press("Fit to view");
    await page.waitForFunction(
      () => document.querySelector(".view").scrollHeight === document.querySelector(".view").clientHeight,
    );
  },
  { source: longSaga(60) },
);

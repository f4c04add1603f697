import assert from "node:assert/strict";
import { failure, reply, scenario } from "./support.mjs";

async function makeStuck(server, key, error = "the account is locked") {
  await server.order(key);
  await server.answer("inventory", "ReserveStock", reply("StockReserved"));
  await server.answer("payments", "ChargePayment", reply("PaymentDeclined", { reason: error }));
  return server.answer("inventory", "ReleaseStock", failure(error));
}

scenario("a stuck undo is retried", async ({ server, open, follow, sees, press, confirm, region, hasStatus }) => {
  const undo = await makeStuck(server, "o-1");
  await open("attention");
  await sees("the account is locked");
  await press("Retry");
  await confirm("Retry", "unlocked by support");
  await sees("Nothing is stuck");
  assert.equal((await server.answer("inventory", "ReleaseStock")).undoes, undo.undoes);
  await follow("Runs");
  await follow("o-1");
  await hasStatus("Failed");
  await sees("unlocked by support", region("Timeline"));
});

scenario("all that are stuck are retried at once", async ({ server, open, sees, press, confirm }) => {
  for (const key of ["o-1", "o-2"]) await makeStuck(server, key);
  await open("attention?saga=Order");
  await press("Retry all");
  await confirm("Retry all", "the service is back");
  await sees("2 of 2 done");
  await sees("Nothing is stuck");
});

scenario(
  "a dead letter is edited and replayed",
  async ({ server, dialog, open, follow, sees, press, confirm, region }) => {
    await server.send("OrderSubmitted", { orderId: "o-1", lines: [], total: "12,50" });
    await open("dead-letters");
    await region("Invalid data: OrderSubmitted").getByRole("link").click();
    await press("Edit and replay");
    await dialog.getByLabel("Data").fill("{ oops");
    await confirm("Replay", "a comma for a point");
    await sees("The data is not JSON", dialog);
    await dialog.getByLabel("Data").fill('{"orderId": "o-1", "lines": [], "total": 9007199254740993.10}');
    await confirm("Replay", "a comma for a point");
    await sees("start → Reserving", region("Timeline"));
    await sees("9007199254740993.10", region("Data"));
    await follow("Dead letters");
    await sees("No dead letters");
  },
);

scenario(
  "a group of dead letters is discarded, and no other",
  async ({ server, open, follow, press, confirm, sees }) => {
    await makeStuck(server, "o-1");
    for (const orderId of ["o-2", "o-3"]) await server.send("OrderSubmitted", { orderId });
    await open("dead-letters");
    await follow("Invalid data");
    await press("Discard all");
    await confirm("Discard all", "a broken client");
    await sees("2 of 2 done");
    assert.deepEqual(
      (await server.ask("dead-letters")).items.map((letter) => letter.message.type),
      ["ReleaseStock"],
    );
  },
);

scenario("manual work is finished with a message", async ({ server, dialog, open, sees, press }) => {
  await server.send("TravelRequested", { tripId: "t-1", destination: "Oslo", price: 1 });
  await server.ask("sagas/Trip/instances/t-1/repair", { action: "move", state: "ClearingByHand", reason: "a test" });
  await open("attention?view=manual");
  await press("Send message");
  await dialog.getByRole("combobox").selectOption("BookingsClearedByHand");
  await press("Send", dialog);
  await sees("t-1 is in BookingFailed");
  await sees("No manual work");
});

scenario(
  "an edit is applied, and a repair of an instance that has moved on is refused",
  async ({ server, dialog, open, sees, press, confirm, region }) => {
    await server.order("o-1");
    await open("sagas/Order/instances/o-1");
    await press("Repair…");
    await dialog.getByRole("combobox").selectOption("edit");
    await dialog.getByLabel("Data").fill('{"total": 0.10}');
    await confirm("Edit", "a discount");
    await sees("0.10", region("Data"));

    await press("Repair…");
    await dialog.getByRole("combobox").selectOption("terminate");
    await server.answer("inventory", "ReserveStock", reply("StockReserved"));
    await confirm("Terminate", "too slow");
    await sees("revision", dialog.getByRole("alert"));
    assert.equal((await server.ask("sagas/Order/instances/o-1")).status, "running");
  },
);

scenario(
  "markup in a key, a reason or a payload stays text",
  async ({ page, server, open, follow, sees, press, confirm, region }) => {
    const markup = (name) => `<img src=x onerror="document.title='${name}'"></script><u>a/b?c#d%</u>`;
    const isText = async (name, within) => {
      await sees(markup(name), within);
      assert.equal(await page.locator("img, u").count(), 0);
    };
    await makeStuck(server, markup("key"), markup("error"));
    await server.send("OrderSubmitted", { orderId: "o-2", note: "<u>payload</u>" });
    await open("attention");
    await isText("error");
    await follow(markup("key"));
    await isText("key", page.getByRole("heading"));
    await press("Retry");
    await confirm("Retry", markup("reason"));
    await isText("reason", region("Timeline"));
    await page.reload();
    await isText("error", region("Timeline"));
    await open("dead-letters?group=invalid_data..OrderSubmitted");
    await region("Invalid data: OrderSubmitted").getByRole("link").click();
    await sees("<u>payload</u>", region("Data"));
    assert.equal(await page.locator("u").count(), 0);
  },
);

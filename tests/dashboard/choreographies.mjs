import assert from "node:assert/strict";
import { scenario } from "./support.mjs";

scenario("a choreography's run fills in", async ({ page, server, open, follow, sees, region, node, hasStatus }) => {
  const began = Date.now() - 60_000;
  const at = (milliseconds) => new Date(began + milliseconds).toISOString();
  const observe = async (...observations) =>
    assert.deepEqual((await server.ask("observations", observations)).refused, []);
  const handling = (application, messageId, messageType, start, more) => ({
    outcome: "handled",
    application,
    messageId,
    messageType,
    startedAt: at(start),
    endedAt: at(start + 40),
    ...more,
  });
  const emitting = (messageId, messageType, sent) => ({ emitted: [{ messageId, messageType, sentAt: at(sent) }] });

  await open("");
  await follow("Returns");
  await sees("Choreography · declared");
  await node("on ParcelReceived").waitFor();
  await sees("Nothing observed yet");
  await observe({
    outcome: "sent",
    application: "shop",
    messageId: "m-1",
    messageType: "ReturnRequested",
    key: "<u>r-1</u>",
    sentAt: at(0),
  });
  await follow("<u>r-1</u>");
  await sees("Choreography · reconstructed");
  await hasStatus("Running");
  await sees("not seen yet", node("on ReturnRequested", ".ghost"));

  await observe(
    handling("billing", "m-2", "ParcelReceived", 100, {
      outcome: "retrying",
      attempt: 1,
      error: { type: "Timeout", message: "no answer" },
    }),
    handling("warehouse", "m-1", "ReturnRequested", 12, emitting("m-2", "ParcelReceived", 52)),
  );
  await sees("handled in 40 ms", node("on ReturnRequested", ".good"));
  await sees("12 ms", region("Steps"));
  await sees("Attempt 1: Timeout: no answer", region("Steps"));

  await observe(
    handling("billing", "m-2", "ParcelReceived", 200, { attempt: 2, ...emitting("m-3", "RefundRefused", 240) }),
    handling("mailer", "m-3", "RefundRefused", 300),
    handling("loyalty", "m-3", "RefundRefused", 310),
  );
  await hasStatus("Completed");
  await node("RefundRefused", ".is-end").waitFor();
  await sees("Undeclared reaction", region("Findings"));
  assert.deepEqual((await page.locator(".lane").allTextContents()).sort(), [
    "billing",
    "loyalty",
    "mailer",
    "shop",
    "warehouse",
  ]);

  await server.order("o-1");
  await follow("Runs");
  await sees("Choreography · reconstructed", page.getByRole("row", { name: "r-1" }));
  await sees("Saga · stored state", page.getByRole("row", { name: "o-1" }));
  assert.equal(await page.locator("u").count(), 0);
});

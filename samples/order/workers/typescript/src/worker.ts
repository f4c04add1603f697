// Serves the order sample's payments from the Skald server at SKALD_SERVER.
import { setTimeout as sleep } from "node:timers/promises";
import Database from "libsql";
import { parse } from "lossless-json";
import { type Command, type Result, type Service, withInbox } from "./inbox.js";
import { payments } from "./payments.js";

const server = process.env.SKALD_SERVER ?? "http://127.0.0.1:7420";
const token = process.env.SKALD_TOKEN;
const headers = { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) };

type Answer = Result & { id: string };

function quit(message: string): never {
  console.error(message);
  process.exit(1);
}

/** Hands in results and waits for more work. Handing a result in twice is harmless, so a failure is retried. */
async function exchange(results: Answer[]): Promise<Command[]> {
  const body = JSON.stringify({ services: ["payments"], results, max: 100, wait: "20s", lease: "30s" });
  const request = { method: "POST", headers, body };
  for (;;) {
    try {
      const response = await fetch(`${server}/v1/work`, request);
      const text = await response.text();
      // JSON.parse would round amounts to doubles.
      if (response.ok) return (parse(text) as { work: Command[] }).work;
      if (response.status < 500) quit(`the server refused the request: ${text}`);
      console.error(`the server failed: ${text}`);
    } catch (error) {
      console.error(`no answer from ${server}: ${error}`);
    }
    await sleep(1000);
  }
}

function resultOf(service: Service, command: Command): Result {
  try {
    return service(command);
  } catch (error) {
    // The transaction was rolled back, so Skald may try again.
    return { error: { message: String(error), transient: true } };
  }
}

const database = new Database(process.argv[2] ?? quit("Usage: node worker.js DATABASE"));
database.exec("PRAGMA busy_timeout = 5000");
const service = withInbox(database, payments(database));
let results: Answer[] = [];
for (;;) {
  results = (await exchange(results)).map((command) => {
    const result = resultOf(service, command);
    console.log(command.type, command.id, JSON.stringify(result));
    return { id: command.id, ...result };
  });
}

// The payments service of order.saga. A charge is stored under its call's id, which is how the refund finds it.
import type Database from "libsql";
import { compareLosslessNumber, LosslessNumber } from "lossless-json";
import type { Command, Result, Service } from "./inbox.js";

const cardLimit = new LosslessNumber("500");

interface ChargePayment {
  orderId: string;
  amount: LosslessNumber;
}

export function payments(database: Database.Database): Service {
  database.exec(`
    CREATE TABLE IF NOT EXISTS ledger (call_id TEXT NOT NULL, order_id TEXT, kind TEXT, amount TEXT);
    CREATE INDEX IF NOT EXISTS ledger_by_call ON ledger (call_id);
  `);
  const addCharge = database.prepare("INSERT INTO ledger VALUES (?, ?, 'charge', ?)");
  const addRefund = database.prepare(
    "INSERT INTO ledger SELECT ?, order_id, 'refund', amount FROM ledger WHERE call_id = ?",
  );

  function charge(callId: string, { orderId, amount }: ChargePayment): Result {
    if (compareLosslessNumber(amount, cardLimit) > 0) {
      return { type: "PaymentDeclined", data: { reason: "over the card's limit" } };
    }
    const entry = addCharge.run(callId, orderId, amount.toString());
    return { type: "PaymentCharged", data: { paymentId: `p-${entry.lastInsertRowid}` } };
  }

  return (command: Command): Result => {
    switch (command.type) {
      case "ChargePayment":
        return charge(command.id, command.data as ChargePayment);
      case "RefundPayment":
        addRefund.run(command.id, command.undoes);
        return {};
      default:
        throw new Error(`unknown command ${command.type}`);
    }
  };
}

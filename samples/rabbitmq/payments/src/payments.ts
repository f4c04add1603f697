// The payments service, in NServiceBus's format. It keeps its ledger in memory.
import { randomUUID } from "node:crypto";
import { type ConsumeMessage, connect } from "amqplib";

const queue = "payments";
const contracts = "Shop.Contracts.";
const limit = 500;

interface Command {
  OrderId: string;
  Amount?: number;
}
type Reply = [type: string, body: object];

// The payment of each order, or "refunded". So a command that comes again has no effect.
const ledger = new Map<string, string>();

function charge({ OrderId, Amount = 0 }: Command): Reply {
  if (ledger.get(OrderId) === "refunded") return ["PaymentDeclined", { Reason: "the order has been refunded" }];
  if (Amount > limit) return ["PaymentDeclined", { Reason: "over the limit" }];
  if (!ledger.has(OrderId)) ledger.set(OrderId, `p-${ledger.size + 1}`);
  return ["PaymentCharged", { PaymentId: ledger.get(OrderId) }];
}

const connection = await connect(process.env.RABBITMQ_URL ?? "");
const channel = await connection.createConfirmChannel();

async function reply(request: ConsumeMessage, [type, body]: Reply): Promise<void> {
  const messageId = randomUUID();
  const headers = {
    "NServiceBus.MessageId": messageId,
    "NServiceBus.MessageIntent": "Reply",
    "NServiceBus.EnclosedMessageTypes": contracts + type,
    "NServiceBus.CorrelationId": request.properties.correlationId,
    "NServiceBus.RelatedTo": request.properties.messageId,
  };
  const options = { messageId, headers, contentType: "application/json", persistent: true };
  channel.publish(request.properties.replyTo, "", Buffer.from(JSON.stringify(body)), options);
  await channel.waitForConfirms();
}

async function handle(request: ConsumeMessage): Promise<void> {
  const type: string = request.properties.headers?.["NServiceBus.EnclosedMessageTypes"];
  const command: Command = JSON.parse(request.content.toString());
  if (type === `${contracts}RefundPayment`) {
    ledger.set(command.OrderId, "refunded");
  } else {
    await reply(request, charge(command));
  }
  console.log(type.slice(contracts.length), command.OrderId);
  channel.ack(request);
}

await channel.assertQueue(queue, { durable: true });
await channel.consume(queue, (request) => request && handle(request));

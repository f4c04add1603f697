import { api } from "../api/client";
import { useLive } from "../api/live";
import { useOverview } from "../api/overview";
import type { Slice, Spread, Statistics } from "../api/types";
import { Chart, type Series } from "../components/chart";
import { Card, PageHeader, Tile } from "../components/frames";
import { Badge, Nothing } from "../components/labels";
import { Loaded } from "../components/states";
import { type Column, Table } from "../components/table";
import { between, compact, count, duration, sum } from "../lib/format";
import { sagaLink } from "../lib/router";

type Counted = "started" | "succeeded" | "failed" | "steps";

function rateOf(slices: Slice[], field: Counted): number {
  return (1000 * sum(slices.map((slice) => slice[field]))) / (sum(slices.map((slice) => slice.lengthMs)) || 1);
}

const throughput: Series[] = [
  { name: "Started", tone: "info", value: (slice) => rateOf([slice], "started") },
  { name: "Succeeded", tone: "good", value: (slice) => rateOf([slice], "succeeded") },
  { name: "Failed", tone: "bad", value: (slice) => rateOf([slice], "failed") },
];

const latency = (field: "runTime" | "attemptTime" | "commitTime"): Series[] => [
  { name: "Mean", tone: "info", value: (slice) => slice[field]?.meanMs },
  { name: "95th percentile, estimated", tone: "neutral", value: (slice) => slice[field]?.p95Ms },
];

function numberColumn<Row>(name: string, pick: (row: Row) => number | undefined, format = count): Column<Row> {
  const cell = (row: Row) => {
    const number = pick(row);
    return number === undefined ? <Nothing /> : format(number);
  };
  return { name, cell, look: "number" };
}

function spreadColumns<Row>(name: string, pick: (row: Row) => Spread): Column<Row>[] {
  return [
    numberColumn(`Mean ${name}`, (row) => pick(row)?.meanMs, duration),
    numberColumn("95th, est.", (row) => pick(row)?.p95Ms, duration),
  ];
}

type ServiceRow = Statistics["services"][0] & { depth: number; ageMs?: number };

const serviceColumns: Column<ServiceRow>[] = [
  {
    name: "Service",
    cell: (row) => (
      <>
        <b>{row.service}</b> {row.breakerOpen && <Badge tone="bad">breaker open</Badge>}
      </>
    ),
  },
  numberColumn("Queued", (row) => row.depth),
  numberColumn("Queue age", (row) => row.ageMs, duration),
  numberColumn("Attempts", (row) => row.attempts),
  numberColumn("Retries", (row) => row.retries),
  ...spreadColumns<ServiceRow>("latency", (row) => row.attemptTime),
];

const sagaColumns: Column<Statistics["sagas"][0]>[] = [
  { name: "Saga", cell: (row) => row.saga },
  numberColumn("Started", (row) => row.started),
  numberColumn("Succeeded", (row) => row.succeeded),
  numberColumn("Failed", (row) => row.failed),
  ...spreadColumns<Statistics["sagas"][0]>("duration", (row) => row.runTime),
];

function Figures({ statistics: { recent, services, sagas } }: { statistics: Statistics }) {
  const { queues, time } = useOverview().totals;
  const lastMinute = recent.slice(-12);
  const rows = services.map((service) => {
    const queue = queues.find((each) => each.service === service.service);
    return { ...service, depth: queue?.depth ?? 0, ageMs: queue && between(queue.oldest, time) };
  });
  const oldest = rows.toSorted((a, b) => (b.ageMs ?? 0) - (a.ageMs ?? 0))[0];
  return (
    <>
      <div class="tiles">
        <Tile name="Sagas started" value={`${compact(rateOf(lastMinute, "started"))}/s`} note="over the last minute" />
        <Tile name="Steps" value={`${compact(rateOf(lastMinute, "steps"))}/s`} note="over the last minute" />
        <Tile name="Queued commands" value={count(sum(rows.map((row) => row.depth)))} note="waiting or with a worker" />
        <Tile
          name="Queue age"
          value={oldest?.ageMs ? duration(oldest.ageMs) : "–"}
          note={oldest?.ageMs ? `oldest, for ${oldest.service}` : "nothing is queued"}
        />
      </div>
      <div class="charts">
        <Chart title="Throughput" slices={recent} series={throughput} format={(rate) => `${compact(rate)}/s`} />
        <Chart
          title="Queue age"
          slices={recent}
          series={[{ name: "Oldest command", tone: "warn", value: (slice) => slice.queueAgeMs }]}
        />
        <Chart title="Service latency" slices={recent} series={latency("attemptTime")} />
        <Chart title="Saga duration" slices={recent} series={latency("runTime")} />
        <Chart title="Commit latency" slices={recent} series={latency("commitTime")} />
        <Chart
          title="Queue depth"
          slices={recent}
          series={[{ name: "Commands", tone: "info", value: (slice) => slice.queueDepth }]}
          format={compact}
        />
      </div>
      <Card title="Services" aside="Since the server started">
        <Table columns={serviceColumns} rows={rows} />
      </Card>
      <Card title="Sagas" aside="Since the server started">
        <Table columns={sagaColumns} rows={sagas} href={(row) => sagaLink(row.saga)} />
      </Card>
    </>
  );
}

export function MetricsPage() {
  return (
    <>
      <PageHeader title="Metrics" summary="What this server has done in the last 15 minutes" />
      <Loaded live={useLive<Statistics>(api(["statistics"]))}>
        {(statistics) => <Figures statistics={statistics} />}
      </Loaded>
    </>
  );
}

import type { Step } from "../../api/choreography";
import { Badge, Nothing, StatusBadge, Time } from "../../components/labels";
import { type Column, Table } from "../../components/table";
import { absences } from "../../graph/swimlanes";
import { duration } from "../../lib/format";

const timed = (milliseconds: number | null) => (milliseconds === null ? <Nothing /> : duration(milliseconds));

function Handler({ step }: { step: Step }) {
  return (
    <>
      <b>{step.application ?? "unknown"}</b> {!step.declared && <Badge tone="warn">undeclared</Badge>}
      <small>{step.consumer}</small>
    </>
  );
}

function Effects({ step }: { step: Step }) {
  const failures = step.attempts.flatMap(({ attempt, error }) => (error ? [{ attempt, ...error }] : []));
  const remark = step.evidence === "inferred" ? "inferred from what it emitted" : absences[step.status];
  return (
    <>
      {step.emitted.map(({ id, type, declared }) => (
        <div key={id}>
          {type} {!declared && <Badge tone="warn">undeclared</Badge>}
        </div>
      ))}
      {remark && <small>{remark}</small>}
      {step.awaiting.length > 0 && (
        <small>
          awaiting {step.awaiting.join(", ")}
          {step.dueAt && (
            <>
              , due <Time at={step.dueAt} />
            </>
          )}
        </small>
      )}
      {failures.map(({ attempt, type, message }) => (
        <small key={attempt} class="error">
          Attempt {attempt}: {[type, message].filter(Boolean).join(": ")}
        </small>
      ))}
    </>
  );
}

export function Steps({ steps }: { steps: Step[] }) {
  if (steps.length === 0) return <p class="blank">No service has been seen to react yet.</p>;
  const columns: Column<Step>[] = [
    { name: "#", cell: (step) => <span class="faint">{steps.indexOf(step) + 1}</span>, look: "wide" },
    { name: "Application", cell: (step) => <Handler step={step} /> },
    { name: "Message", cell: (step) => step.message.type },
    { name: "Status", cell: (step) => <StatusBadge status={step.status} reconstructed /> },
    { name: "Emitted, and failures", cell: (step) => <Effects step={step} />, look: "text" },
    { name: "Hand-off", cell: (step) => timed(step.handoffMs), look: "number" },
    { name: "Handler", cell: (step) => timed(step.handlerMs), look: "number" },
    { name: "Retries", cell: (step) => step.retries || <Nothing />, look: "number" },
  ];
  return <Table columns={columns} rows={steps} />;
}

import { useState } from "preact/hooks";
import { api, request } from "../../api/client";
import { useLive } from "../../api/live";
import { useRole } from "../../api/overview";
import type { DeadLetter } from "../../api/types";
import { Dialog, DialogForm, openDialog } from "../../components/dialog";
import { JsonField, ReasonField } from "../../components/fields";
import { Card, Facts, Notice, PageHeader } from "../../components/frames";
import { Icon } from "../../components/icon";
import { JsonView } from "../../components/json_view";
import { Badge, Prose, Time } from "../../components/labels";
import { Loaded, Withheld } from "../../components/states";
import { type Column, Table } from "../../components/table";
import { words } from "../../lib/format";
import { parseObject, pretty } from "../../lib/json";
import { go, instanceLink, link } from "../../lib/router";
import { discard, replay } from "./changes";

const listLink = link(["dead-letters"]);

const replayEffects: Record<DeadLetter["kind"], string> = {
  incoming: "Offers the message again, with any changes that you make here.",
  quarantined: "Offers the message again. Correct its data first.",
  command: "Delivers the command again under its id, if its call is still open.",
  event: "Delivers the event to its subscriber again.",
};

const isEditable = ({ kind }: DeadLetter) => kind === "incoming" || kind === "quarantined";

function ReplayDialog({ letter }: { letter: DeadLetter }) {
  const original = pretty(letter.message.data);
  const [text, setText] = useState(original);
  const act = async (reason: string) => {
    const { outcome, instances } = await replay(letter, reason, text === original ? undefined : parseObject(text));
    go(instances[0]?.state ? instanceLink(instances[0]) : listLink);
    return `Replayed: ${outcome}`;
  };
  return (
    <Dialog title={`Replay ${letter.message.type ?? "the message"}`}>
      <DialogForm verb="Replay" act={act}>
        <p>{replayEffects[letter.kind]}</p>
        {isEditable(letter) && <JsonField text={text} onInput={setText} />}
        <ReasonField />
      </DialogForm>
    </Dialog>
  );
}

function DiscardDialog({ letter }: { letter: DeadLetter }) {
  const act = async (reason: string) => {
    await discard(letter, reason);
    go(listLink);
    return "Discarded";
  };
  return (
    <Dialog title={`Discard ${letter.message.type ?? "the message"}`}>
      <DialogForm verb="Discard" isDangerous act={act}>
        <p>Removes this dead letter for good.</p>
        <ReasonField />
      </DialogForm>
    </Dialog>
  );
}

const attemptColumns: Column<DeadLetter["attempts"][0]>[] = [
  { name: "Attempt", cell: (each) => each.attempt },
  { name: "Error", cell: (each) => each.error, look: "text" },
  { name: "Time", cell: (each) => <Time at={each.time} />, look: "number" },
];

function Details({ letter }: { letter: DeadLetter }) {
  const { saga, key, message, error, attempts } = letter;
  const facts = {
    Instance: saga && key !== null && <a href={instanceLink({ saga, key })}>{`${saga} ${key}`}</a>,
    Subscriber: letter.subscriber,
    Time: <Time at={letter.time} />,
    "Message id": message.id && <span class="mono">{message.id}</span>,
  };
  return (
    <>
      <Notice tone="bad" title={words(error.code)}>
        <Prose text={error.message} />
      </Notice>
      <Facts facts={facts} />
      <Card title="Data">{letter.withheld ? <Withheld /> : <JsonView value={message.data} />}</Card>
      {message.headers && (
        <Card title="Headers">
          <JsonView value={message.headers} />
        </Card>
      )}
      {attempts.length > 0 && (
        <Card title="Attempts">
          <Table columns={attemptColumns} rows={attempts} />
        </Card>
      )}
    </>
  );
}

export function LetterPage({ id }: { id: string }) {
  const path = api(["dead-letters", id]);
  const live = useLive(path, { load: () => request<DeadLetter>(path, { exact: true }) });
  const letter = live.data;
  const mayChange = useRole("operate");
  return (
    <>
      <PageHeader
        title={letter?.message.type ?? "Dead letter"}
        trail={[["Dead letters", listLink]]}
        labels={letter && <Badge>{letter.kind}</Badge>}
      >
        {letter && mayChange && (
          <>
            <button type="button" onClick={() => openDialog(<DiscardDialog letter={letter} />)}>
              Discard
            </button>
            <button type="button" class="primary" onClick={() => openDialog(<ReplayDialog letter={letter} />)}>
              <Icon name="retry" />
              {isEditable(letter) ? "Edit and replay" : "Replay"}
            </button>
          </>
        )}
      </PageHeader>
      <Loaded live={live}>{(loaded) => <Details letter={loaded} />}</Loaded>
    </>
  );
}

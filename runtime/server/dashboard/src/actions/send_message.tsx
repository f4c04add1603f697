import { useMemo, useState } from "preact/hooks";
import { api, post } from "../api/client";
import { useDescription, useRole, type Versioned } from "../api/overview";
import type { Description, Receipt } from "../api/types";
import { Dialog, DialogForm, openDialog } from "../components/dialog";
import { Field, JsonField, Select } from "../components/fields";
import { Icon } from "../components/icon";
import { Empty, Loaded } from "../components/states";
import { parseObject, pretty } from "../lib/json";

/** A saga, or one instance of it. */
type Addressee = Versioned & { key?: string; state?: string | null };

function blankOf(description: Description, type: string, to: Addressee): string {
  const blank = description.messages.find((message) => message.type === type)?.blank ?? {};
  return pretty(to.key !== undefined && description.key in blank ? { ...blank, [description.key]: to.key } : blank);
}

function outcomeOf(type: string, { outcome, instances }: Receipt): string {
  const places = instances.slice(0, 3).flatMap(({ key, state }) => (state ? [`${key} is in ${state}`] : []));
  return [`${type} was ${outcome === "duplicate" ? "a duplicate" : outcome}`, ...places].join(" · ");
}

function MessageForm({ description, to }: { description: Description; to: Addressee }) {
  const expected = description.states.find((state) => state.name === to.state)?.handles ?? description.starts;
  const remark = to.state ? `handled in ${to.state}` : "starts an instance";
  const options = description.messages
    .toSorted((a, b) => Number(expected.includes(b.type)) - Number(expected.includes(a.type)))
    .map(({ type }) => [type, expected.includes(type) ? `${type} (${remark})` : type] as const);
  const [type, setType] = useState(options[0]?.[0] ?? "");
  const [edit, setEdit] = useState<{ type: string; text: string }>();
  const text = edit?.type === type ? edit.text : blankOf(description, type, to);
  const foundBy = description.messages.find((message) => message.type === type)?.foundBy;
  // The same message keeps its id, so that trying again after a lost answer cannot apply it twice.
  const message = useMemo(
    () => ({ type, text, id: `dashboard-${crypto.getRandomValues(new BigUint64Array(1))}` }),
    [type, text],
  );

  const act = async () =>
    outcomeOf(type, await post<Receipt>(api(["messages"]), { type, id: message.id, data: parseObject(text) }));
  if (options.length === 0) return <Empty icon="letter" title="This saga takes no messages" />;
  return (
    <DialogForm verb="Send" act={act}>
      <Field name="Message">
        <Select name="Message" value={type} options={options} onChange={setType} />
      </Field>
      <JsonField
        text={text}
        hint={`It finds its instance by ${foundBy}, and reaches every saga that takes this message.`}
        onInput={(typed) => setEdit({ type, text: typed })}
      />
    </DialogForm>
  );
}

function MessageDialog({ to }: { to: Addressee }) {
  return (
    <Dialog title={`Send a message to ${to.saga} ${to.key ?? ""}`}>
      <Loaded live={useDescription(to)}>{(description) => <MessageForm description={description} to={to} />}</Loaded>
    </Dialog>
  );
}

export function SendButton({ to }: { to: Addressee }) {
  if (!useRole("send")) return null;
  return (
    <button type="button" onClick={() => openDialog(<MessageDialog to={to} />)}>
      <Icon name="send" />
      Send message
    </button>
  );
}

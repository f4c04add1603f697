import { useState } from "preact/hooks";
import { instanceApi, post, request } from "../api/client";
import { useLive } from "../api/live";
import { useDescription } from "../api/overview";
import type { Address, Description, Instance } from "../api/types";
import { Dialog, DialogForm, openDialog } from "../components/dialog";
import { asOptions, Field, JsonField, ReasonField, Select } from "../components/fields";
import { Loaded } from "../components/states";
import { isFinished } from "../lib/counts";
import { words } from "../lib/format";
import { parseObject, pretty } from "../lib/json";

const effects = {
  retry: "Tries again the undo, timer or fault that it is stuck on.",
  skip: "Gives up on what it is stuck on and goes on. A skipped undo is never sent again.",
  resume: "Releases its messages and timers.",
  pause: "Holds its messages and timers until it is resumed.",
  move: "Goes straight to the state, and sends no undos.",
  compensate: "Runs its undos, then enters the state.",
  edit: "Sets the fields that you change. Invariants still hold.",
  terminate: "Ends it as failed where it is, and sends no undos.",
  erase: "Removes its data for good. Its history stays.",
};

type Action = keyof typeof effects;

export function actionsFor({ status, erased }: Pick<Instance, "status" | "erased">): Action[] {
  if (erased) return [];
  if (isFinished(status)) return status === "succeeded" ? ["compensate", "erase"] : ["erase"];
  const unsticking: Action[] = status === "stuck" ? ["retry", "skip"] : [];
  return [...unsticking, status === "paused" ? "resume" : "pause", "move", "compensate", "edit", "terminate"];
}

function changedFields(text: string, before: Record<string, unknown>): Record<string, unknown> {
  const changed = Object.entries(parseObject(text)).filter(([name, value]) => pretty(value) !== pretty(before[name]));
  if (changed.length === 0) throw new Error("No field has changed.");
  return Object.fromEntries(changed);
}

function leavesOf(description: Description | undefined): string[] {
  const states = description?.states ?? [];
  return states.map((state) => state.name).filter((name) => !states.some((state) => state.parent === name));
}

function RepairForm({ instance, first }: { instance: Instance; first?: Action }) {
  const offered = actionsFor(instance);
  const [action, setAction] = useState(first ?? offered[0] ?? "erase");
  const [state, setState] = useState("");
  const [text, setText] = useState(pretty(instance.data));
  const leaves = leavesOf(useDescription(instance).data);
  const takesState = action === "move" || action === "compensate";

  const act = async (reason: string) => {
    if (takesState && !state) throw new Error("Choose the state to go to.");
    const data = action === "edit" ? changedFields(text, instance.data) : undefined;
    const body = { action, reason, data, state: takesState ? state : undefined, revision: instance.revision };
    await post(instanceApi(instance, "repair"), body);
    return `${words(action)} applied to ${instance.key}`;
  };
  return (
    <DialogForm verb={words(action)} isDangerous={["skip", "terminate", "erase"].includes(action)} act={act}>
      <Field name="Action" hint={effects[action]}>
        <Select
          name="Action"
          value={action}
          options={asOptions(offered, words)}
          onChange={(it) => setAction(it as Action)}
        />
      </Field>
      {takesState && (
        <Field name="State">
          <Select name="State" value={state} options={[["", "Choose…"], ...asOptions(leaves)]} onChange={setState} />
        </Field>
      )}
      {action === "edit" && <JsonField text={text} onInput={setText} />}
      <ReasonField />
    </DialogForm>
  );
}

/** The repair is refused if the instance moves on from the revision that was on show. */
function RepairDialog({ of, first }: { of: Address & { revision: number }; first?: Action }) {
  const path = instanceApi(of);
  const instance = useLive(path, { once: true, load: () => request<Instance>(path, { exact: true }) });
  return (
    <Dialog title={`Repair ${of.saga} ${of.key}`}>
      <Loaded live={instance}>
        {(it) => <RepairForm instance={{ ...it, revision: of.revision }} first={first} />}
      </Loaded>
    </Dialog>
  );
}

export function RepairButton(props: { of: Address & { revision: number }; action?: Action; isPrimary?: boolean }) {
  return (
    <button
      type="button"
      class={props.isPrimary ? "primary" : undefined}
      onClick={() => openDialog(<RepairDialog of={props.of} first={props.action} />)}
    >
      {props.action ? words(props.action) : "Repair…"}
    </button>
  );
}

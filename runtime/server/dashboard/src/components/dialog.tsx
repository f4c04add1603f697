import type { ComponentChild, ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { refresh } from "../api/live";
import { Cell, useCell } from "../lib/cell";
import { Notice } from "./frames";
import { Icon } from "./icon";
import { Prose } from "./labels";

// These live outside the pages, so that a row which leaves a live list does not take its open dialog along.
const dialog = new Cell<ComponentChild>(null);
const toast = new Cell<{ text: string } | null>(null);
const toastMilliseconds = 6000;

export const openDialog = (content: ComponentChild) => dialog.set(content);
addEventListener("hashchange", () => dialog.set(null));

export function announce(text: string): void {
  const shown = { text };
  toast.set(shown);
  setTimeout(() => toast.value === shown && toast.set(null), toastMilliseconds);
}

export function Overlays() {
  const announced = useCell(toast);
  return (
    <>
      {useCell(dialog)}
      <output>{announced && <span class="toast">{announced.text}</span>}</output>
    </>
  );
}

const closeDialog = () => document.querySelector("dialog")?.close();

export function Dialog({ title, children }: { title: string; children: ComponentChildren }) {
  const element = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => element.current?.showModal(), []);
  return (
    <dialog ref={element} aria-label={title} onClose={() => dialog.set(null)}>
      <header>
        <h2>{title}</h2>
        <button type="button" class="plain" aria-label="Close" onClick={closeDialog}>
          <Icon name="close" />
        </button>
      </header>
      {children}
    </dialog>
  );
}

interface FormProps {
  verb: string;
  isDangerous?: boolean;
  /** Gives what to announce. What it throws is shown in the form, which stays open. */
  act: (reason: string) => Promise<string>;
  children: ComponentChildren;
}

export function DialogForm({ verb, isDangerous, act, children }: FormProps) {
  const [state, setState] = useState<{ isBusy?: boolean; error?: Error }>({});
  const element = useRef<HTMLFormElement>(null);
  useLayoutEffect(() => element.current?.querySelector<HTMLElement>("[autofocus]")?.focus(), []);
  const submit = async (form: HTMLFormElement) => {
    setState({ isBusy: true });
    try {
      announce(await act(String(new FormData(form).get("reason") ?? "")));
      closeDialog();
    } catch (error) {
      setState({ error: error as Error });
    }
    refresh();
  };
  return (
    <form
      ref={element}
      onSubmit={(event) => {
        event.preventDefault();
        if (!state.isBusy) submit(event.currentTarget);
      }}
    >
      {children}
      {state.error && (
        <Notice tone="bad">
          <Prose text={state.error.message} />
        </Notice>
      )}
      <footer>
        <button type="button" onClick={closeDialog}>
          Cancel
        </button>
        <button type="submit" class={isDangerous ? "danger" : "primary"} aria-disabled={state.isBusy}>
          {verb}
        </button>
      </footer>
    </form>
  );
}

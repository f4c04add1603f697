import { useLayoutEffect, useState } from "preact/hooks";

/** A value outside the component tree, whose readers draw again when it changes. */
export class Cell<Value> {
  readonly #readers = new Set<(value: Value) => void>();

  constructor(public value: Value) {}

  set(value: Value): void {
    if (value === this.value) return;
    this.value = value;
    for (const reader of this.#readers) reader(value);
  }

  /** Gives the function that stops it. */
  watch(reader: (value: Value) => void): () => void {
    this.#readers.add(reader);
    return () => this.#readers.delete(reader);
  }
}

export function useCell<Value>(cell: Cell<Value>): Value {
  const [, show] = useState(cell.value);
  useLayoutEffect(() => cell.watch(show), [cell]);
  return cell.value;
}

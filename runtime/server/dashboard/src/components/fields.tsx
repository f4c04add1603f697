import type { ComponentChildren } from "preact";

export function Field({ name, hint, children }: { name: string; hint?: string; children: ComponentChildren }) {
  return (
    <div class="field">
      {/* biome-ignore lint/a11y/noLabelWithoutControl: the control is among the children */}
      <label>
        <span>{name}</span>
        {children}
      </label>
      {hint && <small>{hint}</small>}
    </div>
  );
}

interface SelectProps {
  name: string;
  value: string | undefined;
  /** Each is a value and its text. */
  options: (readonly [string, string])[];
  onChange: (value: string) => void;
}

export function Select({ name, value = "", options, onChange }: SelectProps) {
  return (
    <select aria-label={name} value={value} onChange={(event) => onChange(event.currentTarget.value)}>
      {options.map(([option, text]) => (
        <option key={option} value={option}>
          {text}
        </option>
      ))}
    </select>
  );
}

export const asOptions = (names: readonly string[], textOf = (name: string) => name) =>
  names.map((name) => [name, textOf(name)] as const);

export function JsonField({ text, hint, onInput }: { text: string; hint?: string; onInput: (text: string) => void }) {
  return (
    <Field name="Data" hint={hint}>
      <textarea
        aria-label="Data"
        rows={Math.min(16, Math.max(4, text.split("\n").length))}
        spellcheck={false}
        value={text}
        onInput={(event) => onInput(event.currentTarget.value)}
      />
    </Field>
  );
}

export function ReasonField() {
  return (
    <Field name="Reason" hint="The audit trail keeps it, with your name.">
      <input name="reason" required autocomplete="off" autofocus />
    </Field>
  );
}

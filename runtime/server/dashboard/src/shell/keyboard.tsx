import { Dialog, openDialog } from "../components/dialog";
import { go } from "../lib/router";
import { sections } from "./sections";

const shortcuts = [
  ["/", "Search"],
  ...sections.map(({ key, name }) => [`g ${key}`, `Go to ${name}`]),
  ["j", "Next row"],
  ["k", "Previous row"],
  ["Enter", "Open the row"],
  ["Esc", "Close a dialog"],
  ["?", "Show this list"],
];

export function showShortcuts(): void {
  openDialog(
    <Dialog title="Keyboard shortcuts">
      <dl class="shortcuts">
        {shortcuts.map(([keys = "", effect]) => (
          <div key={keys}>
            <dt>{effect}</dt>
            <dd>
              {keys.split(" ").map((key) => (
                <kbd key={key}>{key}</kbd>
              ))}
            </dd>
          </div>
        ))}
      </dl>
    </Dialog>,
  );
}

function moveAmongRows(by: number): void {
  const rows = [...document.querySelectorAll<HTMLElement>("main a.lead")];
  const position = rows.indexOf(document.activeElement as HTMLElement);
  rows[Math.max(0, position + by)]?.focus();
}

const actions: Record<string, (() => void) | undefined> = {
  "/": () => document.querySelector<HTMLInputElement>("#search")?.select(),
  "?": showShortcuts,
  j: () => moveAmongRows(1),
  k: () => moveAmongRows(-1),
  ...Object.fromEntries(sections.map(({ key, href }) => [`g ${key}`, () => go(href)])),
};

let previousKey = "";

export function takeShortcut(event: KeyboardEvent): void {
  const target = event.target as HTMLElement;
  if (event.key === "Escape" && target.id === "search") target.blur();
  if (event.ctrlKey || event.metaKey || event.altKey || target.closest("input, textarea, select, dialog")) return;
  const action = actions[`${previousKey} ${event.key}`] ?? actions[event.key];
  previousKey = event.key;
  if (!action) return;
  event.preventDefault();
  action();
}

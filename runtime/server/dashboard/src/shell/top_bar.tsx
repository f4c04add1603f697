import { isReachable } from "../api/client";
import { isPaused } from "../api/live";
import { announce } from "../components/dialog";
import { Icon, type IconName } from "../components/icon";
import { useCell } from "../lib/cell";
import { go, runsLink } from "../lib/router";
import { showShortcuts } from "./keyboard";
import { switchTheme } from "./theme";

function search(form: HTMLFormElement): void {
  go(runsLink({ q: String(new FormData(form).get("q")).trim() }));
  form.reset();
  document.querySelector("main")?.focus();
}

function LiveSwitch() {
  const paused = useCell(isPaused);
  const [tone, text] = !useCell(isReachable) ? ["bad", "Offline"] : paused ? ["neutral", "Paused"] : ["good", "Live"];
  return (
    <button
      type="button"
      class={`plain live ${tone}`}
      title={paused ? "Resume live updates" : "Pause live updates"}
      onClick={() => isPaused.set(!paused)}
    >
      {text}
    </button>
  );
}

function Tool({ icon, name, act }: { icon: IconName; name: string; act: () => void }) {
  return (
    <button type="button" class={`plain tool-${icon}`} aria-label={name} title={name} onClick={act}>
      <Icon name={icon} />
    </button>
  );
}

const copyLink = () => navigator.clipboard.writeText(location.href).then(() => announce("Link copied"));

export function TopBar() {
  return (
    <div class="top-bar">
      <form
        class="search"
        onSubmit={(event) => {
          event.preventDefault();
          search(event.currentTarget);
        }}
      >
        <Icon name="search" />
        <input
          id="search"
          name="q"
          aria-label="Search"
          placeholder="Key, indexed value or trace id"
          autocomplete="off"
        />
        <kbd>/</kbd>
      </form>
      <LiveSwitch />
      <Tool icon="link" name="Copy a link to this view" act={copyLink} />
      <Tool icon="theme" name="Switch between light and dark" act={switchTheme} />
      <Tool icon="keyboard" name="Keyboard shortcuts" act={showShortcuts} />
    </div>
  );
}

import { keepToken, token } from "../api/client";
import { useOverview } from "../api/overview";
import { Icon } from "../components/icon";
import { Badge } from "../components/labels";
import { countsOf } from "../lib/counts";
import { compact } from "../lib/format";
import { useRoute } from "../lib/router";
import { sections } from "./sections";

export function Brand() {
  return (
    <a class="brand" href="#/">
      <Icon name="logo" />
      Skald
    </a>
  );
}

function Account() {
  const { actor, roles } = useOverview().caller;
  return (
    <div class="account">
      <div>
        <strong>{token.value ? actor : "Local access"}</strong>
        <small>
          {roles.includes("operate") ? "Operator" : roles.includes("inspect") ? "Inspector" : "Reader, no payloads"}
        </small>
      </div>
      {token.value && (
        <button type="button" class="plain" aria-label="Sign out" title="Sign out" onClick={() => keepToken(null)}>
          <Icon name="leave" />
        </button>
      )}
    </div>
  );
}

export function Sidebar() {
  const { totals } = useOverview();
  const root = useRoute().segments[0] ?? "";
  const { stuck, manual } = countsOf(totals.instances);
  const waiting: Record<string, number> = { Attention: stuck + manual, "Dead letters": totals.deadLetters };
  return (
    <aside class="sidebar">
      <Brand />
      <nav aria-label="Sections">
        {sections.map(({ name, href, icon, roots }) => (
          <a key={name} href={href} aria-current={roots.includes(root) ? "page" : undefined}>
            <Icon name={icon} />
            {name}
            {!!waiting[name] && (
              <Badge tone={name === "Attention" && stuck > 0 ? "bad" : "neutral"}>{compact(waiting[name])}</Badge>
            )}
          </a>
        ))}
      </nav>
      <Account />
    </aside>
  );
}

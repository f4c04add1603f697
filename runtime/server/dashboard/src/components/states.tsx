import type { ComponentChildren } from "preact";
import { ApiError } from "../api/client";
import type { Live } from "../api/live";
import { Icon, type IconName } from "./icon";
import { Prose } from "./labels";

export function Empty({ icon, title, children }: { icon: IconName; title: string; children?: ComponentChildren }) {
  return (
    <div class="empty">
      <Icon name={icon} />
      <strong>{title}</strong>
      {children && <p>{children}</p>}
    </div>
  );
}

export function Failure({ error }: { error: Error }) {
  const isAbsent = error instanceof ApiError && error.status === 404;
  return (
    <div role="alert">
      <Empty icon={isAbsent ? "search" : "alert"} title={isAbsent ? "Not found" : "This could not be loaded"}>
        <Prose text={error.message} />
      </Empty>
    </div>
  );
}

export function Loading() {
  return <div class="loading" role="status" aria-busy="true" aria-label="Loading" />;
}

export function Loaded<Data>({ live, children }: { live: Live<Data>; children: (data: Data) => ComponentChildren }) {
  if (live.error) return <Failure error={live.error} />;
  return live.data === undefined ? <Loading /> : children(live.data);
}

export function Withheld() {
  return (
    <Empty icon="lock" title="Payloads are hidden">
      Your token has the role <code>read</code>. Seeing data takes <code>inspect</code>.
    </Empty>
  );
}

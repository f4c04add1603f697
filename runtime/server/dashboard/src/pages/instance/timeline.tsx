import type { LiveList } from "../../api/live";
import type { HistoryItem } from "../../api/types";
import { Badge, Time } from "../../components/labels";
import { Loaded } from "../../components/states";
import { ShowMore } from "../../components/table";
import { between, duration } from "../../lib/format";
import { toneOf } from "../../lib/tones";

function Entry({ item, before }: { item: HistoryItem; before?: HistoryItem }) {
  const { from, to, status, outcome, message, actor, reason, time } = item;
  const isApplied = outcome === "applied";
  const hasNewStatus = isApplied && status !== (before?.status ?? "running");
  return (
    <li class={toneOf(isApplied ? status : outcome)}>
      <div class="row">
        <strong title={item.messageId ?? undefined}>{message}</strong>
        {!isApplied && <Badge tone={toneOf(outcome)}>{outcome}</Badge>}
        {hasNewStatus && <Badge tone={toneOf(status)}>{status}</Badge>}
        <span class="when">
          {before ? (
            <time dateTime={time} title={time}>
              +{duration(between(before.time, time))}
            </time>
          ) : (
            <Time at={time} />
          )}
        </span>
      </div>
      <div class="muted">
        {to &&
          (from === to ? (
            `in ${to}`
          ) : (
            <>
              {from ?? "start"} → <b>{to}</b>
            </>
          ))}
        {actor && actor !== "anonymous" && ` · by ${actor}`}
      </div>
      {reason && <blockquote>{reason}</blockquote>}
    </li>
  );
}

export function Timeline({ history }: { history: LiveList<HistoryItem> }) {
  return (
    <Loaded live={history}>
      {({ items }) => (
        <div class="bounded">
          <ol class="timeline">
            {items.map((item, index) => (
              <Entry key={index} item={item} before={items[index - 1]} />
            ))}
          </ol>
          <ShowMore list={history} />
        </div>
      )}
    </Loaded>
  );
}

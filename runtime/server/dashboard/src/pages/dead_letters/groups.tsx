import { BulkButton } from "../../actions/bulk";
import { api } from "../../api/client";
import { useList, useLive } from "../../api/live";
import { useSagas } from "../../api/overview";
import type { DeadLetter, DeadLetterGroup, Page } from "../../api/types";
import { asOptions, Select } from "../../components/fields";
import { Card, PageHeader } from "../../components/frames";
import { Badge, Nothing, Prose, Time } from "../../components/labels";
import { Empty, Loaded } from "../../components/states";
import { type Column, ListTable, Table } from "../../components/table";
import { count, counted, words } from "../../lib/format";
import { go, letterLink, link, linkHere, useRoute } from "../../lib/router";
import { changeGroup, lettersOf } from "./changes";

const nameOf = ({ saga, type, error }: DeadLetterGroup) => [error.code, saga ?? "", type ?? ""].join(".");
export const groupLink = (group: DeadLetterGroup) => link(["dead-letters"], { group: nameOf(group) });

const groupColumns: Column<DeadLetterGroup>[] = [
  { name: "Cause", cell: (group) => words(group.error.code) },
  { name: "Count", cell: (group) => <Badge tone="bad">{count(group.count)}</Badge>, look: "number" },
  { name: "Message", cell: (group) => group.type ?? <Nothing /> },
  { name: "Saga", cell: (group) => group.saga ?? <Nothing /> },
  {
    name: "Latest error",
    cell: (group) => (
      <span class="muted">
        <Prose text={group.error.message} />
      </span>
    ),
    look: "text wide",
  },
  { name: "Latest", cell: (group) => <Time at={group.last} />, look: "number wide" },
];

const letterColumns: Column<DeadLetter>[] = [
  { name: "Key", cell: (letter) => letter.key ?? letter.message.id ?? letter.id },
  { name: "Kind", cell: (letter) => <Badge>{letter.kind}</Badge>, look: "wide" },
  { name: "Error", cell: (letter) => <Prose text={letter.error.message} />, look: "text" },
  { name: "Time", cell: (letter) => <Time at={letter.time} />, look: "number" },
];

function Letters({ group }: { group: DeadLetterGroup }) {
  const list = useList(nameOf(group), (pages) => lettersOf(group, pages));
  const title = [words(group.error.code), group.type].filter(Boolean).join(": ");
  const these = `the group “${title}”, now ${counted(group.count, "dead letter")}`;
  const actions = (
    <>
      <BulkButton
        verb="Discard all"
        isDangerous
        explanation={`Removes ${these}, for good.`}
        change={(reason) => changeGroup(group, "discard", reason)}
      />
      <BulkButton
        verb="Replay all"
        explanation={`Replays ${these}. One that is refused again stays.`}
        change={(reason) => changeGroup(group, "replay", reason)}
      />
    </>
  );
  return (
    <Card title={title} aside={actions}>
      <ListTable list={list} columns={letterColumns} href={(letter) => letterLink(letter.id)} empty={null} />
    </Card>
  );
}

export function DeadLettersPage() {
  const { saga, group: asked } = useRoute().query;
  const groups = useLive<Page<DeadLetterGroup>>(api(["dead-letter-groups"], { saga }));
  const open = groups.data?.items.find((group) => !asked || nameOf(group) === asked);
  return (
    <>
      <PageHeader title="Dead letters" summary="Messages that were refused and commands that failed for good, by cause">
        <Select
          name="Saga"
          value={saga}
          options={[["", "All sagas"], ...asOptions(useSagas().map((each) => each.saga))]}
          onChange={(chosen) => go(link(["dead-letters"], { saga: chosen }))}
        />
      </PageHeader>
      <Card>
        <Loaded live={groups}>
          {({ items }) =>
            items.length > 0 ? (
              <div class="bounded">
                <Table
                  columns={groupColumns}
                  rows={items}
                  href={(group) => linkHere({ group: nameOf(group) })}
                  isMarked={(group) => group === open}
                />
              </div>
            ) : (
              <Empty icon="check" title="No dead letters">
                A message that is refused, or a command that fails for good, is kept here until you replay or discard
                it.
              </Empty>
            )
          }
        </Loaded>
      </Card>
      {open && <Letters group={open} />}
    </>
  );
}

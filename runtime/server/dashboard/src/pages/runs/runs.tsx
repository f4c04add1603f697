import { runStatuses } from "../../api/choreography";
import { useDescription, useOverview, useSagas } from "../../api/overview";
import { asOptions, Select } from "../../components/fields";
import { Card, PageHeader } from "../../components/frames";
import { Icon } from "../../components/icon";
import { Empty } from "../../components/states";
import { words } from "../../lib/format";
import { go, linkHere, type Route, runsLink, useRoute } from "../../lib/router";
import { RunList } from "./run_list";
import { coversChoreographies, coversSagas, sagaStatuses } from "./search";

function WorkflowFilter({ filter }: { filter: Route["query"] }) {
  const { kind, saga, choreography, q } = filter;
  const value = saga ? `saga ${saga}` : choreography ? `choreography ${choreography}` : kind ? `kind ${kind}` : "";
  const choose = (choice: string) => go(runsLink({ q, ...Object.fromEntries([choice.split(" ")]) }));
  return (
    <Select
      name="Workflow"
      value={value}
      onChange={choose}
      options={[
        ["", "All workflows"],
        ["kind saga", "All sagas"],
        ["kind choreography", "All choreographies"],
        ...useSagas().map((each) => [`saga ${each.saga}`, `${each.saga} (saga)`] as const),
        ...useOverview().choreographies.map(({ name }) => [`choreography ${name}`, `${name} (choreography)`] as const),
      ]}
    />
  );
}

function Filters({ filter }: { filter: Route["query"] }) {
  const description = useDescription(useSagas().find(({ saga }) => saga === filter.saga)).data;
  const choreography = useOverview().choreographies.find(({ name }) => name === filter.choreography);
  const offered = new Set([
    ...(coversSagas(filter) ? sagaStatuses : []),
    ...(coversChoreographies(filter) ? runStatuses : []),
  ]);
  const choice = (name: string, options: ReturnType<typeof asOptions>) => (
    <Select
      name={words(name)}
      value={filter[name]}
      options={[["", `Any ${name}`], ...options]}
      onChange={(value) => go(linkHere({ [name]: value }))}
    />
  );
  return (
    <form
      class="row"
      onSubmit={(event) => {
        event.preventDefault();
        go(linkHere({ q: String(new FormData(event.currentTarget).get("q")).trim() }));
      }}
    >
      <div class="search">
        <Icon name="search" />
        <input
          key={filter.q}
          name="q"
          aria-label="Filter"
          placeholder="Exact key, indexed value or trace id"
          defaultValue={filter.q}
        />
      </div>
      <WorkflowFilter filter={filter} />
      {choice("status", asOptions([...offered], words))}
      {description && choice("state", asOptions(description.states.map((state) => state.name)))}
      {choreography && choice("finding", asOptions(Object.keys(choreography.runs.findings), words))}
      {Object.keys(filter).length > 0 && <a href={runsLink({})}>Clear</a>}
    </form>
  );
}

export function RunsPage() {
  const filter = useRoute().query;
  const empty =
    Object.keys(filter).length > 0 ? (
      <Empty icon="search" title="No run matches">
        A search finds a whole key, a whole value of an <code>indexed</code> or <code>unique</code> field, or a trace
        id.
      </Empty>
    ) : (
      <Empty icon="runs" title="Nothing has run yet">
        Start a saga with <code>skald send</code>, or with Send message on its page.
      </Empty>
    );
  return (
    <>
      <PageHeader title="Runs" summary="Saga instances and choreography runs, newest first" />
      <Filters filter={filter} />
      <Card>
        <RunList filter={filter} empty={empty} />
      </Card>
    </>
  );
}

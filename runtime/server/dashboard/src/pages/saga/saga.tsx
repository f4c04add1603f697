import { SendButton } from "../../actions/send_message";
import { useOverview } from "../../api/overview";
import { Select } from "../../components/fields";
import { PageHeader, Tabs } from "../../components/frames";
import { KindLabel } from "../../components/labels";
import { Empty } from "../../components/states";
import { go, linkHere, sagaLink, useRoute } from "../../lib/router";
import { LiveView } from "./live_view";
import { Transitions } from "./transitions";
import { Versions } from "./versions";

const views = { "": "State graph", table: "Transition table", versions: "Versions" };

export function SagaPage({ name }: { name: string }) {
  const { view = "", version } = useRoute().query;
  const versions = useOverview().versions.filter(({ saga }) => saga === name);
  const shown = versions.find((each) => (version ? `${each.version}` === version : each.current));
  if (!shown) {
    return (
      <Empty
        icon="search"
        title={versions.length > 0 ? `${name} has no version ${version}` : `There is no saga ${name}`}
      >
        See the <a href="#/">workflows</a> that this server has.
      </Empty>
    );
  }
  return (
    <>
      <PageHeader title={name} trail={[["Workflows", "#/"]]} labels={<KindLabel authority="stored" />}>
        <Select
          name="Version"
          value={`${shown.version}`}
          options={versions.map((each) => [
            `${each.version}`,
            `Version ${each.version}${each.current ? " (current)" : ""}`,
          ])}
          onChange={(chosen) => go(linkHere({ version: chosen, state: null }))}
        />
        <SendButton to={shown} />
      </PageHeader>
      <Tabs
        tabs={Object.entries(views).map(([id, text]) => ({
          name: text,
          href: sagaLink(name, { view: id, version }),
          isOpen: id === view,
        }))}
      />
      {view === "table" ? (
        <Transitions of={shown} />
      ) : view === "versions" ? (
        <Versions versions={versions} />
      ) : (
        <LiveView key={shown.version} of={shown} />
      )}
    </>
  );
}

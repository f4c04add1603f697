import { useErrorBoundary, useLayoutEffect } from "preact/hooks";
import { ApiError, isReachable, token } from "../api/client";
import { useLive } from "../api/live";
import { loadOverview, OverviewContext } from "../api/overview";
import { Overlays } from "../components/dialog";
import { Notice } from "../components/frames";
import { Failure, Loaded } from "../components/states";
import { useCell } from "../lib/cell";
import { useRoute } from "../lib/router";
import { takeShortcut } from "./keyboard";
import { pageAt } from "./pages";
import { Sidebar } from "./sidebar";
import { SignIn } from "./sign_in";
import { TopBar } from "./top_bar";

const focusPage = () => document.querySelector("main")?.focus({ preventScroll: true });

function Page() {
  const [error] = useErrorBoundary();
  const route = useRoute();
  const isOffline = !useCell(isReachable);
  useLayoutEffect(() => {
    scrollTo(0, 0);
    focusPage();
  }, []);
  return (
    <main tabIndex={-1}>
      {isOffline && (
        <Notice tone="warn" title="The server does not answer">
          This is what it last said. The page catches up when it is back.
        </Notice>
      )}
      {error ? <Failure error={error} /> : pageAt(route)}
    </main>
  );
}

function Shell() {
  const path = JSON.stringify(useRoute().segments);
  useLayoutEffect(() => {
    addEventListener("keydown", takeShortcut);
    return () => removeEventListener("keydown", takeShortcut);
  }, []);
  return (
    <div class="shell">
      <button type="button" class="skip" onClick={focusPage}>
        Skip to the page
      </button>
      <Sidebar />
      <div class="content">
        <TopBar />
        <Page key={path} />
      </div>
      <Overlays />
    </div>
  );
}

export function App() {
  const overview = useLive(`overview ${useCell(token)}`, { load: loadOverview });
  if (overview.error instanceof ApiError && [401, 403].includes(overview.error.status)) return <SignIn />;
  return (
    <Loaded live={overview}>
      {(data) => (
        <OverviewContext.Provider value={data}>
          <Shell />
        </OverviewContext.Provider>
      )}
    </Loaded>
  );
}

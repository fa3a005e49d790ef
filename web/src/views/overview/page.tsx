import type { ReactNode } from "react";
import { useRead } from "../../api/hooks.ts";
import { useParams, useScope } from "../../shell/address.ts";
import { Page } from "../../ui/layout.tsx";
import { Await } from "../../ui/states.tsx";
import { Activity } from "./activity.tsx";
import { Categories, Confidence, Emotions, Terms } from "./breakdowns.tsx";
import { Counts, type Figures } from "./counts.tsx";
import { Growth, RANGES } from "./growth.tsx";
import { Health } from "./health.tsx";
import { Needs } from "./needs.tsx";
import { Spend } from "./spend.tsx";
import { Today } from "./today.tsx";
import { Welcome } from "./welcome.tsx";
import "./overview.css";
import "./questions.css";

/** The agents' settings and the local state change without an event. */
const HEALTH_MS = 10_000;

const isEmpty = ({ byStatus, sessions }: Figures): boolean => !Object.values(byStatus).some(Boolean) && sessions === 0;

/** The charts are of the active memories, and are left out when there is none. */
function Statistics({ figures, range, spend }: { figures: Figures; range: string; spend: ReactNode }): ReactNode {
  const hasCharts = figures.byStatus.active > 0;
  return (
    <>
      <Counts figures={figures} />
      {hasCharts && <Growth growth={figures.growth} range={range} />}
      {hasCharts && <Categories figures={figures} />}
      <Activity activity={figures.activity} />
      <div className="overview-side">
        {hasCharts && <Terms figures={figures} />}
        {spend}
      </div>
      {hasCharts && <Confidence figures={figures} />}
      {hasCharts && <Emotions figures={figures} />}
    </>
  );
}

export default function Overview(): ReactNode {
  const [{ namespace, selection }, [params]] = [useScope(), useParams()];
  const range = RANGES.find(([days]) => days === params.get("days"))?.[0] ?? "";
  const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
  const query = useRead(
    "overview",
    { ...selection, timeZone, days: Number(range) || undefined },
    { keepPrevious: true },
  );
  const health = useRead("machineHealth", { namespace }, { everyMs: HEALTH_MS });
  const { llm, hosts } = health.data?.machine ?? {};
  // Agents can be given things while this store is empty, by a team's server or a repository's shared files.
  const hasHooks = hosts?.some(({ firedAt }) => firedAt);
  return (
    <Page
      title="Overview"
      description={`What your agents remember, ${namespace ? `in ${namespace}` : "in all projects"}.`}
    >
      <Await query={query}>
        {(figures) => (
          <div className="overview">
            <Health query={health} />
            {(hasHooks || !isEmpty(figures)) && (
              <>
                <Today key={namespace} />
                <Needs health={health} />
              </>
            )}
            {isEmpty(figures) ? (
              <Welcome />
            ) : (
              <Statistics figures={figures} range={range} spend={llm && <Spend {...llm} />} />
            )}
          </div>
        )}
      </Await>
    </Page>
  );
}

import type { ReactNode } from "react";
import { useIsAtHome } from "../../api/machine.ts";
import { useScope } from "../../shell/address.ts";
import { useCurrentProject } from "../../shell/current-project.ts";
import { Card, Page } from "../../ui/layout.tsx";
import { Loading } from "../../ui/states.tsx";
import { Git } from "./git.tsx";
import { Hint } from "./parts.tsx";
import { Sync } from "./sync.tsx";
import { Team } from "./team.tsx";
import "./sharing.css";

function Sections({ project, isAtHome }: { project: string | undefined; isAtHome: boolean }): ReactNode {
  return (
    <>
      {isAtHome && <Sync />}
      <Team project={isAtHome ? project : undefined} />
      {isAtHome ? (
        <Git project={project} />
      ) : (
        <Card title="Git and sync" isFlush>
          <Hint text="These belong to your own machine. In the project's folder, run `tenax ui --local`." />
        </Card>
      )}
    </>
  );
}

export default function SharingPage(): ReactNode {
  const [chosen, current, isAtHome] = [useScope().namespace, useCurrentProject(), useIsAtHome()];
  const project = chosen ?? current;
  return (
    <Page title="Sharing" description="What goes to your other machines, to your team, and into git.">
      {project === undefined || isAtHome === undefined ? (
        <Loading />
      ) : (
        <Sections
          key={project}
          project={project === null || project === "global" ? undefined : project}
          isAtHome={isAtHome}
        />
      )}
    </Page>
  );
}

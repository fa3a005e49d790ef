// Says why a page shows less than its user expects, which would otherwise pass for an empty project.
import { Info } from "lucide-react";
import type { ReactNode } from "react";
import { useRead } from "../api/hooks.ts";
import { Message } from "../ui/message.tsx";
import { useScope } from "./address.ts";
import { useCurrentProject, useTeamServer } from "./current-project.ts";

export function Reach(): ReactNode {
  const [current, server, me] = [useCurrentProject(), useTeamServer(), useRead("whoAmI", {}).data];
  const isInView = (useScope().namespace ?? current) === current;
  const text =
    server && isInView
      ? `This project's memory is on ${server}, which \`tenax ui\` opens. What you see and add here is only on this machine, until you share it in Sharing.`
      : me?.warning;
  if (!text) return null;
  return (
    <div className="reach" role="note">
      <Info size={16} />
      <p className="text">
        <Message text={text} />
      </p>
    </div>
  );
}

import { Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { useRights } from "../../api/rights.ts";
import { Button, IconButton } from "../../ui/controls.tsx";
import { askToErase, type Erasing } from "./erasing.ts";

interface EraseButtonProps extends Erasing {
  /** It is offered to those who may erase any of these. */
  records: { namespace: string; principal?: string }[];
  isIcon?: boolean;
}

export function EraseButton({ records, isIcon, ...erasing }: EraseButtonProps): ReactNode {
  if (!records.some(useRights().mayErase)) return null;
  const ask = (): void => askToErase(erasing);
  return isIcon ? (
    <IconButton icon={Trash2} label="Erase for good" aria-haspopup="dialog" onClick={ask} />
  ) : (
    <Button icon={Trash2} aria-haspopup="dialog" onClick={ask}>
      Erase for good
    </Button>
  );
}

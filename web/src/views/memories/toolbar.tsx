import { ListFilter, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useParams } from "../../shell/address.ts";
import { Button, Field, SearchBox, Segments } from "../../ui/controls.tsx";
import { useKeys } from "../../ui/keys.ts";
import { dayOf, FILTERS, type Filter, NO_FILTERS, wordingOf } from "./filters.ts";

const STATUSES = [
  ["active", "Active"],
  ["superseded", "Replaced"],
  ["archived", "Archived"],
  ["all", "All"],
] as const;

interface ControlProps {
  filter: Filter;
  value: string;
  onChange(value: string): void;
}

function Control({ filter, value, onChange }: ControlProps): ReactNode {
  const [typed, setTyped] = useState<string>();
  if (filter.options)
    return (
      <select value={value} onChange={({ target }) => onChange(target.value)}>
        <option value="">Any</option>
        {[...new Set([...filter.options, value])].filter(Boolean).map((option) => (
          <option key={option} value={option}>
            {wordingOf(filter, option)}
          </option>
        ))}
      </select>
    );
  // Half a name or a year would match nothing, so it counts once it is finished.
  const finish = (): void => {
    if (typed !== undefined) onChange(typed);
    setTyped(undefined);
  };
  const isWholeDate = (text: string): boolean => filter.type === "date" && /^[12]\d{3}-/.test(text);
  return (
    <input
      type={filter.type}
      value={typed ?? (filter.type === "date" ? dayOf(value) : value)}
      placeholder="Any"
      onChange={({ target }) => {
        setTyped(target.value);
        if (isWholeDate(target.value)) onChange(target.value);
      }}
      onBlur={finish}
      onKeyDown={({ key }) => key === "Enter" && finish()}
    />
  );
}

export function Toolbar({ status }: { status: string }): ReactNode {
  const [[params, setParams], [isOpen, setOpen]] = [useParams(), useState(false)];
  const narrow = (changes: Record<string, string | undefined>, replace = false): void =>
    setParams({ ...changes, page: undefined }, { replace });
  const inUse = FILTERS.filter(({ name }) => params.get(name));
  useKeys({ f: () => setOpen(!isOpen) });
  return (
    <div className="memories-toolbar">
      <div className="row">
        <SearchBox label="Search memories" value={params.get("q") ?? ""} onChange={(q) => narrow({ q }, true)} />
        <Segments<string> label="Status" options={STATUSES} value={status} onChange={(status) => narrow({ status })} />
        <Button icon={ListFilter} aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
          Filters
        </Button>
      </div>
      {isOpen && (
        <div className="card memories-filters">
          {FILTERS.filter(({ isFromLink }) => !isFromLink).map((filter) => (
            <Field key={filter.name} label={filter.label}>
              <Control
                filter={filter}
                value={params.get(filter.name) ?? ""}
                onChange={(value) => narrow({ [filter.name]: value })}
              />
            </Field>
          ))}
        </div>
      )}
      {inUse.length > 0 && (
        <div className="row">
          {inUse.map((filter) => (
            <button
              key={filter.name}
              type="button"
              className="memories-chip"
              title="Take this filter off"
              onClick={() => narrow({ [filter.name]: undefined })}
            >
              <span className="muted">{filter.label}</span>
              <span className="text">{wordingOf(filter, params.get(filter.name) ?? "")}</span>
              <X size={13} />
            </button>
          ))}
          {inUse.length > 1 && (
            <Button kind="quiet" onClick={() => narrow(NO_FILTERS)}>
              Clear all
            </Button>
          )}
        </div>
      )}
    </div>
  );
}

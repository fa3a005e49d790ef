import { type LucideIcon, Search } from "lucide-react";
import { type ComponentProps, type ReactNode, useRef } from "react";
import { useDraft } from "./draft.ts";
import { useKeys } from "./keys.ts";

interface ButtonProps extends ComponentProps<"button"> {
  kind?: "plain" | "primary" | "quiet" | "danger";
  icon?: LucideIcon;
  /** Its keyboard shortcut. */
  shortcut?: string;
}

export function Button({ kind = "plain", icon: Icon, shortcut, children, ...rest }: ButtonProps): ReactNode {
  return (
    <button type="button" className="button" data-kind={kind} aria-keyshortcuts={shortcut} {...rest}>
      {Icon && <Icon size={15} />}
      {children}
      {shortcut && (
        <span aria-hidden>
          <kbd>{shortcut}</kbd>
        </span>
      )}
    </button>
  );
}

export function IconButton({ label, ...rest }: ButtonProps & { icon: LucideIcon; label: string }): ReactNode {
  return <Button kind="quiet" aria-label={label} title={label} data-square {...rest} />;
}

export function Field({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: the control is the child
    <label className="field">
      <span>{label}</span>
      {children}
    </label>
  );
}

interface SegmentsProps<Value extends string> {
  label: string;
  options: readonly (readonly [Value, ReactNode])[];
  value: Value;
  onChange(value: Value): void;
}

export function Segments<Value extends string>({ label, options, value, onChange }: SegmentsProps<Value>): ReactNode {
  return (
    <fieldset className="segments" aria-label={label}>
      {options.map(([each, text]) => (
        <button key={each} type="button" aria-pressed={each === value} onClick={() => onChange(each)}>
          {text}
        </button>
      ))}
    </fieldset>
  );
}

interface SearchBoxProps {
  label: string;
  value: string;
  /** Called after a pause in typing. */
  onChange(value: string): void;
}

const TYPING_MS = 120;

/** "/" puts the cursor in it. */
export function SearchBox({ label, value, onChange }: SearchBoxProps): ReactNode {
  const [[typed, type], input] = [useDraft(TYPING_MS, onChange), useRef<HTMLInputElement>(null)];
  useKeys({ "/": () => input.current?.focus() });
  return (
    <div className="search-box">
      <Search size={16} />
      <input
        ref={input}
        type="search"
        aria-label={label}
        placeholder={label}
        value={typed ?? value}
        onChange={({ target }) => type(target.value)}
      />
      <kbd aria-hidden>/</kbd>
    </div>
  );
}

import type { LucideIcon } from "lucide-react";
import { type ButtonHTMLAttributes, type ReactNode, useId } from "react";

interface Props extends ButtonHTMLAttributes<HTMLButtonElement> {
  icon: LucideIcon;
  label: string;
  /** Its shortcut, for the tooltip. */
  keys?: string;
}

export function IconButton({ icon: Icon, label, keys, ...rest }: Props): ReactNode {
  return (
    <button type="button" className="icon" aria-label={label} title={tip(label, keys)} {...rest}>
      <Icon />
    </button>
  );
}

export function Button({ icon: Icon, label, keys, ...rest }: Props): ReactNode {
  return (
    <button type="button" aria-label={label} title={tip(label, keys)} {...rest}>
      <Icon />
      <span className="label">{label}</span>
    </button>
  );
}

/** A row of choices, of which one holds. */
export function Choice<T extends string>(props: {
  label: string;
  options: readonly (readonly [value: T, label: string])[];
  value: T;
  onChange(value: NoInfer<T>): void;
}): ReactNode {
  const name = useId();
  return (
    <div className="choice" role="radiogroup" aria-label={props.label}>
      {props.options.map(([value, label]) => (
        <label key={value}>
          <input type="radio" name={name} checked={value === props.value} onChange={() => props.onChange(value)} />
          {label}
        </label>
      ))}
    </div>
  );
}

export function Check(props: { checked: boolean; onChange(checked: boolean): void; children: ReactNode }): ReactNode {
  return (
    <label className="check">
      <input type="checkbox" checked={props.checked} onChange={(event) => props.onChange(event.target.checked)} />
      <span>{props.children}</span>
    </label>
  );
}

function tip(label: string, keys: string | undefined): string {
  return keys ? `${label} (${keys})` : label;
}

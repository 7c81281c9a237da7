import { type ComponentProps, type ReactNode, useId } from "react";
import { Failure } from "../api/client";

/** A form's fields by name. */
export class Values {
  constructor(private readonly data: FormData) {}

  /** Exactly as typed. */
  exact(name: string): string {
    return String(this.data.get(name) ?? "");
  }

  /** Blank counts as absent. */
  text(name: string): string | undefined {
    return this.exact(name).trim() || undefined;
  }

  /** Entries parted by commas, spaces or lines. */
  list(name: string): string[] {
    return this.exact(name)
      .split(/[\s,]+/)
      .filter(Boolean);
  }

  /** Those of the boxes with this name that are ticked. */
  ticked(name: string): string[] {
    return this.data.getAll(name).map(String);
  }

  /** A length of time, typed in `unit`s, as a whole number of what the server counts in. */
  time(name: string, unit: number): number | undefined {
    const typed = this.text(name);
    const value = Number(typed?.replace(",", "."));
    if (typed !== undefined && !(value > 0 && Number.isFinite(value))) {
      throw Failure.invalid(`"${typed}" is no number above 0.`, "Correct it, or leave it empty.");
    }
    return typed === undefined ? undefined : Math.ceil(value * unit);
  }
}

export function Form({
  onValues,
  ...rest
}: ComponentProps<"form"> & { onValues(values: Values): void }) {
  return (
    <form
      className="stack"
      onSubmit={(event) => {
        event.preventDefault();
        onValues(new Values(new FormData(event.currentTarget)));
      }}
      onKeyDown={(event) => {
        if (event.key === "Enter" && (event.metaKey || event.ctrlKey))
          event.currentTarget.requestSubmit();
      }}
      {...rest}
    />
  );
}

interface Labelled {
  label: string;
  hint?: ReactNode;
}

function Frame({
  label,
  hint,
  children,
}: Labelled & { children(ids: { id: string; "aria-describedby"?: string }): ReactNode }) {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {children({ id, "aria-describedby": hint ? `${id}-hint` : undefined })}
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}

export function Field({ label, hint, ...input }: Labelled & ComponentProps<"input">) {
  return (
    <Frame label={label} hint={hint}>
      {(ids) => (
        <input autoComplete="off" autoCapitalize="off" spellCheck={false} {...ids} {...input} />
      )}
    </Frame>
  );
}

export function TextField({ label, hint, ...area }: Labelled & ComponentProps<"textarea">) {
  return (
    <Frame label={label} hint={hint}>
      {(ids) => <textarea rows={3} {...ids} {...area} />}
    </Frame>
  );
}

/** For what a phone's keyboard or a spell checker must leave alone. */
export function CodeField(props: ComponentProps<typeof TextField>) {
  return (
    <TextField
      className="mono"
      autoComplete="off"
      autoCapitalize="off"
      autoCorrect="off"
      spellCheck={false}
      {...props}
    />
  );
}

export function Choice({
  label,
  hint,
  options,
  ...select
}: Labelled & ComponentProps<"select"> & { options: Record<string, string> }) {
  return (
    <Frame label={label} hint={hint}>
      {(ids) => (
        <select {...ids} {...select}>
          <Options of={options} />
        </select>
      )}
    </Frame>
  );
}

export function Options({ of }: { of: Record<string, string> }) {
  return Object.entries(of).map(([value, title]) => (
    <option key={value} value={value}>
      {title}
    </option>
  ));
}

/** One of a few, side by side. */
export function Segments<T extends string>({
  label,
  options,
  value,
  onChange,
}: {
  label: string;
  options: Record<T, string>;
  value: T;
  onChange(value: NoInfer<T>): void;
}) {
  return (
    <fieldset className="segments" aria-label={label}>
      {(Object.keys(options) as T[]).map((option) => (
        <button
          key={option}
          type="button"
          aria-pressed={option === value}
          onClick={() => onChange(option)}
        >
          {options[option]}
        </button>
      ))}
    </fieldset>
  );
}

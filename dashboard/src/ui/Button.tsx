import { LoaderCircle, type LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";

interface Props extends ComponentProps<"button"> {
  icon?: LucideIcon;
  tone?: "primary" | "danger" | "quiet";
  small?: boolean;
  busy?: boolean;
  /** The name of a button that shows only its icon. */
  label?: string;
}

export function Button({ icon, tone, small, busy, label, children, onClick, ...rest }: Props) {
  const Icon = busy ? LoaderCircle : icon;
  return (
    <button
      type="button"
      className={["button", tone, small && "small", !children && "square"]
        .filter(Boolean)
        .join(" ")}
      aria-label={label}
      title={label}
      aria-busy={busy}
      // Disabling it would drop the focus.
      onClick={busy ? (event) => event.preventDefault() : onClick}
      {...rest}
    >
      {Icon && <Icon className={busy ? "spin" : undefined} />}
      {children}
    </button>
  );
}

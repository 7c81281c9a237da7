import { CircleAlert, Info, type LucideIcon, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { problemOf } from "../api/client";
import { Button } from "./Button";
import { inLocalTime } from "./format";

const ICONS = { info: Info, warning: TriangleAlert, bad: CircleAlert };

interface Props {
  tone?: keyof typeof ICONS;
  action?: ReactNode;
  children: ReactNode;
}

export function Notice({ tone = "info", action, children }: Props) {
  const Icon = ICONS[tone];
  return (
    <div className={`notice ${tone}`} role={tone === "bad" ? "alert" : "status"}>
      <Icon />
      <div>{children}</div>
      {action}
    </div>
  );
}

export function Trouble({ error, retry }: { error: unknown; retry?: () => unknown }) {
  if (!error) return null;
  const { message, next } = problemOf(error);
  const action = retry && (
    <Button small onClick={() => retry()}>
      Retry
    </Button>
  );
  return (
    <Notice tone="bad" action={action}>
      <strong>{inLocalTime(message)}</strong> {next}
    </Notice>
  );
}

interface Query<T> {
  data: T | undefined;
  error: unknown;
  refetch(): unknown;
}

/** Shows what a query has. A failed refresh is said above the data, which stays. */
export function Loaded<T>({
  query,
  children,
}: {
  query: Query<T>;
  children: (data: T) => ReactNode;
}) {
  return (
    <>
      <Trouble error={query.error} retry={query.refetch} />
      {query.data === undefined ? !query.error && <Loading /> : children(query.data)}
    </>
  );
}

export function Loading() {
  return <div className="loading" role="progressbar" aria-label="Loading" />;
}

export function Empty({
  icon: Icon,
  title,
  action,
  children,
}: {
  icon: LucideIcon;
  title: string;
  action?: ReactNode;
  children?: ReactNode;
}) {
  return (
    <div className="empty">
      <Icon />
      <strong>{title}</strong>
      {children && <p>{children}</p>}
      {action && <div className="row">{action}</div>}
    </div>
  );
}

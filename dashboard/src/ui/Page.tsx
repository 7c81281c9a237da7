import { type ReactNode, useEffect, useId } from "react";
import { Link } from "wouter";

export function useTitle(title: string): void {
  useEffect(() => {
    document.title = `${title} · Cubby`;
  }, [title]);
}

interface Props {
  title: string;
  about?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

export function Page({
  title,
  about,
  actions,
  above,
  beside,
  narrow,
  children,
}: Props & { above?: ReactNode; beside?: ReactNode; narrow?: boolean }) {
  useTitle(title);
  return (
    <div className={narrow ? "page narrow" : "page"}>
      <div className="page-head">
        <div>
          {above}
          <div className="row">
            <h1>{title}</h1>
            {beside}
          </div>
          {about && <p className="faint prose-line">{about}</p>}
        </div>
        {actions && <div className="row">{actions}</div>}
      </div>
      {children}
    </div>
  );
}

export function Section({ title, about, actions, children }: Props) {
  const id = useId();
  return (
    <section className="section" aria-labelledby={id}>
      <div className="spread">
        <div>
          <h2 id={id}>{title}</h2>
          {about && <p className="faint">{about}</p>}
        </div>
        {actions && <div className="row">{actions}</div>}
      </div>
      {children}
    </section>
  );
}

/** `tabs` has titles by the last part of their path, which for the first is empty. */
export function Tabs({
  label,
  base,
  tabs,
  current,
}: {
  label: string;
  base: string;
  tabs: Record<string, string>;
  current: string;
}) {
  return (
    <nav className="tabs" aria-label={label}>
      {Object.entries(tabs).map(([name, title]) => (
        <Link
          key={name}
          href={name ? `${base}/${name}` : base}
          aria-current={name === current ? "page" : undefined}
        >
          {title}
        </Link>
      ))}
    </nav>
  );
}

/** Names and values. Those with no value are left out. */
export function Facts({ of }: { of: Record<string, ReactNode> }) {
  return (
    <dl className="facts">
      {Object.entries(of).map(
        ([name, value]) =>
          value !== undefined && (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}

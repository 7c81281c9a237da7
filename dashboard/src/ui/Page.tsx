import { type ReactNode, useEffect, useId, useRef } from "react";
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
          {about && (
            <p
              className="faint prose-line clamp"
              title={typeof about === "string" ? about : undefined}
            >
              {about}
            </p>
          )}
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
  const ref = useRef<HTMLElement>(null);
  const at = Object.keys(tabs).indexOf(current);
  // A phone shows only some of them.
  useEffect(() => {
    const [bar, tab] = [ref.current, ref.current?.children[at]];
    if (!bar || !(tab instanceof HTMLElement)) return;
    const observer = new ResizeObserver(() => {
      bar.scrollLeft = tab.offsetLeft - (bar.clientWidth - tab.offsetWidth) / 2;
    });
    observer.observe(bar);
    return () => observer.disconnect();
  }, [at]);
  return (
    <nav ref={ref} className="tabs" aria-label={label}>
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

export function Totals({ of, title }: { of: Record<string, ReactNode>; title?: string }) {
  return (
    <dl className="totals" title={title}>
      {Object.entries(of).map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value ?? "–"}</dd>
        </div>
      ))}
    </dl>
  );
}

export function Chips({ of, tone = "" }: { of: string[]; tone?: "bad" | "" }) {
  return (
    <ul className="chips">
      {of.map((text) => (
        <li key={text} className={`chip ${tone}`}>
          {text}
        </li>
      ))}
    </ul>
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

import { type ReactNode, useLayoutEffect, useRef } from "react";
import { readable } from "./format";

/** Text that scrolls, and that follows its end for as long as the reader is there. */
export function Scroller({
  label,
  follow,
  className,
  children,
}: {
  label: string;
  follow?: boolean;
  className?: string;
  children: ReactNode;
}) {
  const ref = useRef<HTMLElement>(null);
  const atEnd = useRef(true);
  useLayoutEffect(() => {
    if (follow && atEnd.current) ref.current?.scrollTo(0, ref.current.scrollHeight);
  });
  return (
    <figure
      ref={ref}
      className={`scroller ${className ?? ""}`}
      aria-label={label}
      // biome-ignore lint/a11y/noNoninteractiveTabindex: The keyboard must be able to scroll it.
      tabIndex={0}
      onScroll={({ currentTarget: box }) => {
        atEnd.current = box.scrollHeight - box.scrollTop - box.clientHeight < 24;
      }}
    >
      <pre>{children}</pre>
    </figure>
  );
}

export function Streams({
  stdout,
  stderr,
  follow,
}: {
  stdout: string;
  stderr: string;
  follow?: boolean;
}) {
  if (!stdout && !stderr) return <p className="faint">No output.</p>;
  return Object.entries({ stdout, stderr }).map(
    ([name, text]) =>
      text && (
        <div key={name} className={`panel ${name}`}>
          <div className="panel-title">{name}</div>
          <Scroller label={name} follow={follow}>
            {readable(text)}
          </Scroller>
        </div>
      ),
  );
}

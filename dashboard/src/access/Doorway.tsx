import type { ReactNode } from "react";
import { Logo } from "../ui/Logo";
import { useTitle } from "../ui/Page";

/** A page for somebody who is not in a project yet. */
export function Doorway({
  title,
  about,
  children,
}: {
  title: string;
  about?: ReactNode;
  children?: ReactNode;
}) {
  useTitle(title);
  return (
    <main className="doorway">
      <Logo />
      <div>
        <h1>{title}</h1>
        {about && <p className="faint">{about}</p>}
      </div>
      {children}
    </main>
  );
}

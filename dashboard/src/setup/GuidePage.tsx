import guides from "cubby:guides";
import { ChevronLeft } from "lucide-react";
import { useEffect } from "react";
import { Link, Redirect } from "wouter";
import { useTitle } from "../ui/Page";

export default function GuidePage({ name }: { name: string }) {
  const html = Object.hasOwn(guides, name) ? guides[name] : undefined;
  useTitle(html?.match(/<h1>([^<]*)/)?.[1] ?? "Guide");
  useEffect(() => {
    if (html && location.hash) document.getElementById(location.hash.slice(1))?.scrollIntoView();
  }, [html]);
  if (!html) return <Redirect to="/setup" replace />;
  return (
    <div className="page narrow">
      <Link className="back" href="/setup">
        <ChevronLeft /> Setup
      </Link>
      {/* biome-ignore lint/security/noDangerouslySetInnerHtml: It is Cubby's own manual, rendered by the build. */}
      <article className="guide" dangerouslySetInnerHTML={{ __html: html }} />
    </div>
  );
}

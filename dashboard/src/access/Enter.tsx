import { useEffect } from "react";
import { useSearchParams } from "wouter";
import { anywhere } from "../api/client";
import { useLive } from "../api/queries";
import { Loaded, Loading } from "../ui/Notice";
import { Doorway } from "./Doorway";

/** Where a preview that is limited to members sends a browser for its pass. */
export function Enter() {
  const [search] = useSearchParams();
  const body = { preview: search.get("preview") ?? "", to: search.get("to") ?? "/" };
  const pass = useLive(["pass", body], () => anywhere.POST("/v1/session/passes", { body }), {
    every: false,
  });
  const url = pass.data?.url;
  useEffect(() => {
    if (url) location.replace(url);
  }, [url]);
  return (
    <Doorway title="A preview for members">
      <Loaded query={pass}>{() => <Loading />}</Loaded>
    </Doorway>
  );
}

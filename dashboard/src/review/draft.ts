import { useEffect, useState } from "react";
import type { Screenshot } from "./Markup";

export interface Draft {
  notes: string;
  author: string;
  screenshots: Screenshot[];
}

function load(key: string): Draft {
  const empty = { notes: "", author: "", screenshots: [] };
  try {
    return { ...empty, ...JSON.parse(sessionStorage.getItem(key) ?? "{}") };
  } catch {
    return empty;
  }
}

/** An answer in the making. A phone may reload the tab while the person fetches a screenshot. */
export function useDraft(token: string) {
  const key = `cubby.draft.${token}`;
  const [draft, setDraft] = useState(() => load(key));
  useEffect(() => {
    try {
      sessionStorage.setItem(key, JSON.stringify(draft));
    } catch {
      // Storage is off or full, so it lasts as long as the page.
    }
  }, [key, draft]);
  return [draft, setDraft] as const;
}

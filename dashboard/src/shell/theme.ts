import { useSyncExternalStore } from "react";
import { remember } from "../api/stored";

export const THEMES = { system: "System", light: "Light", dark: "Dark" };
export type Theme = keyof typeof THEMES;

const { dataset } = document.documentElement;
const CHANGED = "cubby.theme";

export function setTheme(theme: Theme): void {
  dataset.theme = theme;
  remember("theme", theme);
  dispatchEvent(new Event(CHANGED));
}

function subscribe(changed: () => void) {
  addEventListener(CHANGED, changed);
  return () => removeEventListener(CHANGED, changed);
}

export function useTheme(): Theme {
  return useSyncExternalStore(subscribe, () => (dataset.theme ?? "system") as Theme);
}

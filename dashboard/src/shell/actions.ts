import type { LucideIcon } from "lucide-react";
import { useEffect, useEffectEvent } from "react";

export interface Action {
  title: string;
  icon: LucideIcon;
  /** Other words by which it is found. */
  keywords?: string;
  run(): unknown;
}

let offered: () => Action[] = () => [];

/** What the page in view adds to the palette. */
export const pageActions = () => offered();

export function usePageActions(actions: Action[]): void {
  useEffect(() => {
    offered = () => actions;
    return () => {
      offered = () => [];
    };
  }, [actions]);
}

/** Runs on a bare key, unless that is being typed somewhere. */
export function useKey(key: string, run: () => void): void {
  const onKey = useEffectEvent((event: KeyboardEvent) => {
    const typing =
      event.target instanceof Element &&
      event.target.closest("input, textarea, select, canvas, dialog");
    if (event.key !== key || typing || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    run();
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent) => onKey(event);
    addEventListener("keydown", listener);
    return () => removeEventListener("keydown", listener);
  }, []);
}

import type RFB from "@novnc/novnc";

/** X11's numbers for keys. */
export const KEYS = { Enter: 0xff0d, Tab: 0xff09, Backspace: 0xff08, Escape: 0xff1b };
const CONTROL = 0xffe3;
const SHIFT = 0xffe1;
const INSERT = 0xff63;
/** What noVNC sends for Control and for ⌘, either of which the person may still be holding. */
const MODIFIERS = {
  ControlLeft: CONTROL,
  ControlRight: 0xffe4,
  MetaLeft: 0xffe9,
  MetaRight: 0xffeb,
};

/** Shift with Insert pastes in a browser and in a terminal alike. */
export function paste(screen: RFB, text: string): void {
  screen.clipboardPasteFrom(text);
  for (const [code, keysym] of Object.entries(MODIFIERS)) screen.sendKey(keysym, code, false);
  screen.sendKey(SHIFT, null, true);
  screen.sendKey(INSERT, null);
  screen.sendKey(SHIFT, null, false);
}

/**
 * Lets Ctrl or ⌘ with V reach the browser, which gives its clipboard to a page only in that way, and lets Shift with Escape
 * take the focus out. noVNC would swallow both.
 */
export function interceptKeys(element: HTMLElement, screen: RFB, signal: AbortSignal): void {
  const onKey = (event: KeyboardEvent) => {
    const pasting = (event.ctrlKey || event.metaKey) && event.key.toLowerCase() === "v";
    const leaving = event.shiftKey && event.key === "Escape";
    if (pasting || leaving) event.stopPropagation();
    if (leaving) {
      screen.sendKey(SHIFT, "ShiftLeft", false);
      element.parentElement?.querySelector("input")?.focus();
    }
  };
  const onPaste = ({ clipboardData }: ClipboardEvent) => {
    const text = clipboardData?.getData("text/plain");
    if (text && element.contains(document.activeElement)) paste(screen, text);
  };
  element.addEventListener("keydown", onKey, { capture: true, signal });
  document.addEventListener("paste", onPaste, { signal });
}

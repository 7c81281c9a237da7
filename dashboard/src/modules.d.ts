declare module "*.css";

declare module "cubby:guides" {
  const guides: Record<string, string>;
  export default guides;
}

/** The part of noVNC that is used. It ships no types. */
declare module "@novnc/novnc" {
  export default class RFB extends EventTarget {
    constructor(target: HTMLElement, channel: WebSocket);
    viewOnly: boolean;
    scaleViewport: boolean;
    clipViewport: boolean;
    dragViewport: boolean;
    background: string;
    focus(options?: FocusOptions): void;
    disconnect(): void;
    /** With no `down`, it presses and releases. */
    sendKey(keysym: number, code: string | null, down?: boolean): void;
    clipboardPasteFrom(text: string): void;
  }
}

import { Component, type ReactNode } from "react";
import { Doorway } from "../access/Doorway";
import { Button } from "../ui/Button";

/** Most often a part of the page could not be loaded, since Cubby has been upgraded or is down. */
export class Boundary extends Component<{ children: ReactNode }, { broken: boolean }> {
  override state = { broken: false };

  static getDerivedStateFromError() {
    return { broken: true };
  }

  override render() {
    if (!this.state.broken) return this.props.children;
    return (
      <Doorway
        title="This page could not be shown"
        about="Cubby may have been restarted or upgraded. Your sandboxes run on."
      >
        <Button tone="primary" onClick={() => location.reload()}>
          Reload
        </Button>
      </Doorway>
    );
  }
}

package dev.cubby.cli.agent;

/** What an agent may do on this computer. Nobody is there to ask, so all else is refused. */
public enum Permissions {
  /** Read files, and sync its folder into a sandbox. */
  READ,
  /** Also edit its folder, and pull into it. */
  EDIT,
  /** All that the account can. */
  FULL
}

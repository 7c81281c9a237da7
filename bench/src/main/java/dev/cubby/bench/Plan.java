package dev.cubby.bench;

/** How often each thing is measured, and how large it is. */
record Plan(
    int warmUpStarts,
    int starts,
    int warmUpExecs,
    int execs,
    int burst,
    int idleSandboxes,
    int idleContainers,
    int stepsEach,
    int megabytes) {
  /** Execs run in turns of this many, so that a drift of the machine touches all alike. */
  static final int EXECS_IN_A_TURN = 50;

  static final Plan FULL = new Plan(100, 100, 1000, 1000, 100, 1000, 100, 1000, 1000);
  static final Plan QUICK = new Plan(3, 5, 50, 50, 5, 10, 10, 10, 20);

  /** For a server that is warm already. */
  Plan shortened() {
    return new Plan(
        1,
        Math.ceilDiv(starts, 3),
        1,
        Math.ceilDiv(execs, 3),
        burst,
        idleSandboxes,
        idleContainers,
        stepsEach,
        megabytes);
  }
}

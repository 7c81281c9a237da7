package dev.cubby.bench;

/** How often each thing is measured. Every contender gets the same. */
record Plan(int warmUpStarts, int starts, int warmUpExecs, int execs, int idleSandboxes) {
  /** Execs run in turns of this many, so that a drift of the machine touches all alike. */
  static final int EXECS_IN_A_TURN = 50;

  static final Plan FULL = new Plan(100, 100, 1000, 1000, 40);
  static final Plan QUICK = new Plan(3, 5, 50, 50, 10);
}

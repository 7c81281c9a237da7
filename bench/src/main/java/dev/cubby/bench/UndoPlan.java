package dev.cubby.bench;

/** The data and the counts of the undo measurements. A commit is slow, so it gets few samples. */
record UndoPlan(int files, int fileBytes, int warmUps, int samples, int commits) {
  static final UndoPlan FULL = new UndoPlan(45_000, 22_223, 50, 20, 3);
  static final UndoPlan QUICK = new UndoPlan(450, 22_223, 1, 3, 1);

  long megabytes() {
    return (long) files * fileBytes / 1_000_000;
  }
}

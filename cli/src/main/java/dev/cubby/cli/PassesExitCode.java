package dev.cubby.cli;

/** Marks a command that exits with the code of what it ran, and so keeps few codes for itself. */
interface PassesExitCode {
  int TIMED_OUT = 124;
  int CUBBY_FAILED = 125;
}

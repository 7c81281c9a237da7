package dev.cubby.fuzz;

import java.util.List;

/**
 * One reader of hostile bytes, with what must hold whatever it reads. A target lies in its reader's
 * package, and its file's name ends in {@code Target.java}, by which it is found.
 */
public interface Target {
  /** Inputs that reach far into the reader. */
  List<byte[]> seeds() throws Exception;

  /**
   * Catches only the failures that the reader declares, so anything thrown is a finding.
   *
   * @return whether the reader accepted the input
   */
  boolean run(byte[] input) throws Exception;
}

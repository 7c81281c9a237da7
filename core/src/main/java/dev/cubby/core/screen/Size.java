package dev.cubby.core.screen;

/** A width and a height, in pixels. */
record Size(int width, int height) {
  /** This size, made smaller if its longer side is over {@code most}. */
  Size within(int most) {
    double scale = Math.min(1, (double) most / Math.max(width, height));
    return new Size(
        Math.max(1, (int) Math.round(width * scale)),
        Math.max(1, (int) Math.round(height * scale)));
  }

  @Override
  public String toString() {
    return width + "x" + height;
  }
}

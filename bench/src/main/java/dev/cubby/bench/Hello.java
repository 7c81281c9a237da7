package dev.cubby.bench;

/** The least that a Java command can cost. */
final class Hello {
  private Hello() {}

  public static void main(String[] arguments) {
    System.out.println("Hello");
  }
}

package dev.cubby.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cubby.sdk.Removal;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.function.Supplier;
import picocli.CommandLine.Option;

/** Prints a command's answer for a person or, with --json, for a program. */
final class Output {
  /** Unlike System.out, these report a reader that has left. */
  static final OutputStream STDOUT = new FileOutputStream(FileDescriptor.out);

  static final OutputStream STDERR = new FileOutputStream(FileDescriptor.err);

  @Option(names = "--json", description = "Print JSON, in the REST API's form.")
  boolean json;

  /** The text must already be {@link Printable}. */
  void print(Object value, Supplier<String> text) throws IOException {
    line(json ? Printable.json(value) : text.get());
  }

  void removal(Removal removal) throws IOException {
    print(
        removal,
        () ->
            Printable.line(
                removal.dryRun()
                    ? "Removing would lose: " + removal.wouldLose()
                    : removal.id() + " removed"));
  }

  static void line(String text) throws IOException {
    STDOUT.write((text + "\n").getBytes(UTF_8));
  }

  /** A remark for the person, kept out of what a pipe reads. */
  static void remark(String text) {
    System.err.println("cubby: " + Printable.lines(text));
  }
}

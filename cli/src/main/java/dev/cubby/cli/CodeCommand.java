package dev.cubby.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.cubby.cli.local.OnExit;
import dev.cubby.sdk.Cell;
import dev.cubby.sdk.CellRequest;
import dev.cubby.sdk.CodeClient;
import dev.cubby.sdk.CodeContext;
import dev.cubby.sdk.CodeContextList;
import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.SandboxClient;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "code",
    description = {
      "Run code on a Jupyter kernel whose variables last from call to call.",
      "The sandbox needs the toolchain jupyter. It prints the output, the last expression and a"
          + " link to each chart, and exits with 1 if the code threw. Ctrl-C interrupts it."
    },
    footer = {
      "  cubby start --name lab --toolchain jupyter",
      "  cubby code lab 'x = 6' && cubby code lab 'x * 7'",
      "  cubby code lab --language js --file report.js",
      "  cubby code lab --rm python"
    })
final class CodeCommand extends ClientCommand {
  private static final Duration WAIT = Duration.ofSeconds(45);

  @Mixin SandboxArgument sandbox = new SandboxArgument();

  @Parameters(index = "1", arity = "0..1", paramLabel = "CODE", description = "The code to run.")
  @Nullable String code;

  @Option(
      names = {"-f", "--file"},
      paramLabel = "FILE",
      description = "Read the code from this file; - is the standard input.")
  @Nullable String file;

  @Option(
      names = {"-l", "--language"},
      paramLabel = "NAME",
      description = "python, javascript, typescript or bash. Default: the context's, else python.")
  @Nullable String language;

  @Option(
      names = "--context",
      paramLabel = "NAME",
      description = "Made on first use. Default: the language's name.")
  @Nullable String context;

  @Option(names = "--list", description = "Run nothing; list the contexts.")
  boolean list;

  @Option(
      names = "--rm",
      paramLabel = "CONTEXT",
      description = "Run nothing; end this context, and lose its variables.")
  @Nullable String remove;

  @Option(names = "--dry-run", description = "With --rm, only say what would be lost.")
  boolean dryRun;

  @Mixin Output output = new Output();

  @Override
  int run(CubbyClient cubby) throws IOException {
    if (Stream.of(code, file, remove, list ? "" : null).filter(Objects::nonNull).count() != 1) {
      throw CubbyException.invalid(
          "It needs exactly one of CODE, --file, --list and --rm.",
          "For example: cubby code SANDBOX 'print(6 * 7)'");
    }
    if (dryRun && remove == null) {
      throw CubbyException.invalid(
          "--dry-run goes only with --rm, so nothing was run.", "Leave it out.");
    }
    CodeClient interpreter = sandbox.in(cubby).code();
    if (remove != null) {
      output.removal(
          dryRun ? interpreter.deleteContextDryRun(remove) : interpreter.deleteContext(remove));
      return 0;
    }
    if (list) {
      List<CodeContext> contexts = interpreter.contexts();
      Table table = new Table().row("NAME", "LANGUAGE", "CREATED", "DIRECTORY");
      contexts.forEach(
          each -> table.row(each.name(), each.language(), each.createdAt(), each.cwd()));
      output.print(new CodeContextList(contexts), table::toString);
      return 0;
    }
    Cell cell =
        toItsEnd(
            sandbox.in(cubby),
            new CellRequest(
                code != null ? code : TypedText.read(requireNonNull(file), "code"),
                language,
                context,
                null));
    if (output.json) {
      Output.line(Printable.json(cell));
    } else {
      show(cell);
    }
    return cell.error() == null ? 0 : 1;
  }

  /** Ctrl-C interrupts the cell, which would otherwise keep its context from the next one. */
  private static Cell toItsEnd(SandboxClient in, CellRequest request) {
    AtomicReference<Cell> latest =
        new AtomicReference<>(in.code().submit(request.withWait(Duration.ZERO)));
    String execId = latest.get().execId();
    try (var _ =
        new OnExit(() -> {
          if (latest.get().stillRunning()) {
            in.process(execId).stop();
          }
        })) {
      while (latest.get().stillRunning()) {
        latest.set(in.code().await(execId, WAIT));
      }
    }
    return latest.get();
  }

  private static void show(Cell cell) throws IOException {
    Output.STDOUT.write(cell.stdout().getBytes(UTF_8));
    Output.STDERR.write(cell.stderr().getBytes(UTF_8));
    for (Cell.Display each : cell.displays()) {
      String text = each.image() == null ? each.text() : each.image().url();
      if (text != null) {
        Output.line(Printable.lines(text));
      }
    }
    if (cell.value() != null) {
      Output.line(Printable.lines(cell.value()));
    }
    if (cell.error() != null) {
      System.err.println(
          Printable.lines(
              cell.error().traceback().isEmpty()
                  ? cell.error().message()
                  : cell.error().traceback()));
    }
    Stream.of(
            cell.notice(),
            cell.truncated()
                ? "Some text was cut. All of it is in the log of %s.".formatted(cell.execId())
                : null)
        .filter(Objects::nonNull)
        .forEach(Output::remark);
  }
}

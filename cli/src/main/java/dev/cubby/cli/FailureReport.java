package dev.cubby.cli;

import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Problem;
import java.util.Arrays;
import picocli.CommandLine;
import picocli.CommandLine.IExecutionExceptionHandler;
import picocli.CommandLine.IParameterExceptionHandler;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.UnmatchedArgumentException;

/** Turns any failure into a message and a next step on stderr, and an exit code. */
final class FailureReport implements IParameterExceptionHandler, IExecutionExceptionHandler {
  private final boolean json;

  /** Looks at the raw arguments, since a failure may come before --json is parsed. */
  FailureReport(String[] args) {
    json = Arrays.stream(args).takeWhile(arg -> !arg.equals("--")).anyMatch("--json"::equals);
  }

  @Override
  public int handleParseException(ParameterException failure, String[] args) {
    CommandLine command = failure.getCommandLine();
    String next = "See `" + command.getCommandSpec().qualifiedName() + " --help`.";
    if (failure instanceof UnmatchedArgumentException unmatched
        && !unmatched.getSuggestions().isEmpty()
        && unmatched.getUnmatched().stream().noneMatch(word -> word.contains(" "))) {
      next = "Did you mean " + String.join(" or ", unmatched.getSuggestions()) + "? " + next;
    }
    return report(
        command, new Problem(ErrorCode.INVALID, String.valueOf(failure.getMessage()), next));
  }

  @Override
  public int handleExecutionException(Exception failure, CommandLine command, ParseResult parsed) {
    if (System.getenv("CUBBY_DEBUG") != null) {
      failure.printStackTrace(command.getErr());
    }
    return report(
        command,
        failure instanceof CubbyException known
            ? known.problem()
            : new Problem(
                ErrorCode.INTERNAL,
                "The command failed unexpectedly: " + failure,
                "Run it again with CUBBY_DEBUG=1 to see where."));
  }

  static void print(Problem problem, boolean json) {
    System.err.println(
        json
            ? Printable.json(problem)
            : "cubby: " + Printable.lines(problem.message() + "\n" + problem.next()));
  }

  private int report(CommandLine command, Problem problem) {
    print(problem, json);
    return command.getCommand() instanceof PassesExitCode
        ? PassesExitCode.CUBBY_FAILED
        : problem.code().exitCode();
  }
}

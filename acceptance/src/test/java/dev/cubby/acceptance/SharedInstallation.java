package dev.cubby.acceptance;

import java.util.Map;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ExtensionContext.Namespace;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/**
 * Gives a {@link TestInstallation} parameter the one installation that all test classes of a JVM
 * share. It starts on first use and closes after the last test.
 *
 * <pre>{@code
 * @ExtendWith(SharedInstallation.class)
 * class ExampleTest {
 *   @Test
 *   void answers(TestInstallation cubby) { ... }
 * }
 * }</pre>
 *
 * <p>A test leaves it healthy, and stops the sandboxes that it started. {@link Hurried} classes
 * share a second one.
 */
final class SharedInstallation implements ParameterResolver {
  /** An agent that runs what follows "run " in a shell, and repeats any other prompt. */
  static final String AGENT =
      "sh -c 'case $0 in run\\ *) eval \"${0#run }\";; *) printf %s \"$0\";; esac' {prompt}";

  /** Small, so that tests can exceed both with little work. */
  private static final Map<String, String> SETTINGS =
      Map.of(
          "server.heap",
          "128 MiB",
          "size.memory",
          "256 MiB",
          "prompt.command",
          AGENT,
          "microvm.accelerator",
          "emulation");

  @Override
  public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
    return parameter.getParameter().getType() == TestInstallation.class;
  }

  @Override
  public TestInstallation resolveParameter(ParameterContext parameter, ExtensionContext context) {
    boolean hurried = context.getRequiredTestClass().isAnnotationPresent(Hurried.class);
    // Surefire gives a forked JVM its classes one by one, each with a root context of its own.
    return context
        .getStore(
            ExtensionContext.StoreScope.LAUNCHER_SESSION,
            Namespace.create(SharedInstallation.class))
        .computeIfAbsent(
            hurried ? Hurried.SETTINGS : SETTINGS, TestInstallation::start, TestInstallation.class);
  }
}

package dev.cubby.core.e2b;

import dev.cubby.core.call.Context;
import dev.cubby.core.project.Caller;
import dev.cubby.core.sandbox.Provisions;
import dev.cubby.core.sandbox.SandboxRow;
import dev.cubby.core.sandbox.Sandboxes;
import dev.cubby.core.step.StepTable;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.EgressRules;
import dev.cubby.sdk.Scope;
import dev.cubby.sdk.Step;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Finds, lists and ends E2B's sandboxes. One that has ended, or is another project's, is not found.
 */
public final class E2bSandboxes {

  private static final int MAX_STEPS = 1000;

  private final Context context;
  private final Sandboxes sandboxes;

  /**
   * Selects sandboxes.
   *
   * @param paused null for both kinds
   * @param template its id or name
   */
  public record Query(
      Map<String, String> metadata,
      @Nullable Boolean paused,
      @Nullable Instant startedAfter,
      @Nullable String template) {
    boolean selects(E2bSandbox sandbox) {
      return sandbox.terms().metadata().entrySet().containsAll(metadata.entrySet())
          && (paused == null || paused == sandbox.isPaused())
          && (startedAfter == null || !sandbox.row().createdAt().isBefore(startedAfter))
          && (template == null
              || template.equals(sandbox.blueprint().templateId())
              || template.equals(sandbox.blueprint().name()));
    }
  }

  E2bSandboxes(Context context, Sandboxes sandboxes) {
    this.context = context;
    this.sandboxes = sandboxes;
  }

  public E2bSandbox find(Caller caller, String id) {
    return lookUp(caller, id)
        .filter(sandbox -> !sandbox.row().isOver())
        .orElseThrow(() -> missing(id));
  }

  public Page<E2bSandbox> list(Caller caller, Query query, Page.Wanted wanted) {
    return Page.of(
        context.store().read(db -> E2bTable.unfinished(db, caller.project())).stream()
            .filter(query::selects)
            .toList(),
        wanted,
        sandbox -> sandbox.row().createdAt(),
        E2bSandbox::reference);
  }

  public void kill(Caller caller, String id) {
    sandboxes.stop(caller, find(caller, id).reference(), false);
  }

  /** Replaces its rules for the way out. The project's go on holding. */
  public void setEgress(
      Caller caller, String id, @Nullable Boolean internet, List<String> allow, List<String> deny) {
    caller.require(Scope.WRITE);
    E2bSandbox sandbox = find(caller, id);
    Network network = sandbox.terms().network().withEgress(internet, allow, deny);
    EgressRules rules = network.rules();
    context
        .store()
        .change(db -> {
          E2bTable.setNetwork(db, id, network);
          Provisions.setEgress(db, caller, sandbox.row().id(), rules, context.now());
        });
  }

  /** Its latest steps from a moment on, oldest first. This also works after its end. */
  public List<Step> steps(Caller caller, String id, Instant from) {
    SandboxRow row = lookUp(caller, id).orElseThrow(() -> missing(id)).row();
    return context
        .store()
        .read(db -> StepTable.page(db, row.id(), row.steps() + 1, MAX_STEPS, 0))
        .steps()
        .reversed()
        .stream()
        .filter(step -> !step.at().isBefore(from))
        .toList();
  }

  static CubbyException missing(String id) {
    return CubbyException.notFound(
        "Sandbox %s was not found.".formatted(Texts.abbreviate(id, 60)),
        "It may have been killed, or have reached its timeout.");
  }

  private Optional<E2bSandbox> lookUp(Caller caller, String id) {
    return context
        .store()
        .read(db -> E2bTable.find(db, id))
        .filter(sandbox -> sandbox.row().project().equals(caller.project()));
  }
}

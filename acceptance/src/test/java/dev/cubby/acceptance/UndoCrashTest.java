package dev.cubby.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.acceptance.TestInstallation.Part;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.ForkRequest;
import dev.cubby.sdk.Problem;
import dev.cubby.sdk.StartRequest;
import dev.cubby.sdk.Step;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A server that is killed after it has recorded what to do, and before the worker has done it. */
class UndoCrashTest extends UndoFixture {
  @AutoClose private final ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();
  private final List<CompletableFuture<Problem>> calls = new ArrayList<>();

  @Test
  void theNextServerFinishesOrForgetsWhatWasBegun() {
    Step kept = step("echo one > file");
    run("echo two > file");
    String forked = start(request());
    sandbox(forked).exec("echo source > file");
    String origin = sandbox(forked).save().checkpoint();
    String saving = start(StartRequest.builder());
    runIn(saving, "echo saved > file");
    String stepping = start(request());
    checkpoints();

    Runnable resume = cubby.pause(Part.WORKER);
    String owed;
    try {
      owed = sandbox(stepping).exec("echo owed > file").stepId();
      begin(() -> sandbox().rewind(kept.id()));
      begin(() -> sandbox(saving).save(name));
      begin(() -> sandbox(forked).fork(new ForkRequest(origin, 2, name, null)));
      patiently()
          .until(() -> hasBegun(id, "rewind") && hasBegun(saving, "save") && isListed(name + "-2"));
      cubby.whileDead(Part.SERVER, resume);
    } finally {
      resume.run();
    }

    assertThat(calls).map(call -> call.join().code()).containsOnly(ErrorCode.UNAVAILABLE);
    assertThat(run("cat file")).isEqualTo("one\n");
    sandbox().rewind(checkpoints().getFirst().id());
    assertThat(run("cat file")).isEqualTo("two\n");

    for (String fork : List.of(name + "-1", name + "-2")) {
      assertThat(runIn(adopt(fork), "cat file")).isEqualTo("source\n");
    }

    sandbox(saving).save(name);
    assertThat(runIn(start(request().snapshot(name)), "cat file")).isEqualTo("saved\n");

    id = stepping;
    assertThat(compared(owed).changes().added()).containsExactly("/workspace/file");
  }

  private void begin(Runnable call) {
    calls.add(CompletableFuture.supplyAsync(() -> refusal(call::run), threads));
  }

  private boolean hasBegun(String which, String kind) {
    return sandbox(which).steps(null).steps().getFirst().kind().equals(kind);
  }

  private boolean isListed(String wanted) {
    return cubby.client().list(false, null).sandboxes().stream()
        .anyMatch(each -> wanted.equals(each.name()));
  }
}

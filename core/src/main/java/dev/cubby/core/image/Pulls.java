package dev.cubby.core.image;

import dev.cubby.core.call.Context;
import dev.cubby.core.call.Times;
import dev.cubby.core.id.ProjectId;
import dev.cubby.core.id.PullId;
import dev.cubby.core.oci.Reference;
import dev.cubby.core.project.Caller;
import dev.cubby.core.registry.Registries;
import dev.cubby.core.settings.HostSpace;
import dev.cubby.core.settings.Settings;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.ImagePull;
import dev.cubby.sdk.ImagePullRequest;
import dev.cubby.sdk.RegistryLogin;
import dev.cubby.sdk.Scope;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Begins pulls and waits for them. All in a project who ask for one name share one pull. */
public final class Pulls {
  private static final int MAX_AT_ONCE = 8;
  private static final int MAX_LOGIN_LENGTH = 16_384;
  private static final Duration REPORT_EVERY = Duration.ofSeconds(1);

  private final Context context;
  private final ImageHost host;
  private final Library library;
  private final Registries registries;

  private record Claim(PullId id, boolean begun) {}

  Pulls(Context context, ImageHost host, Library library, Registries registries) {
    this.context = context;
    this.host = host;
    this.library = library;
    this.registries = registries;
  }

  /** Asks the registry even if the project has the name, since a tag can move. */
  public ImagePull pull(Caller caller, ImagePullRequest request) {
    caller.require(Scope.WRITE);
    Puller.Order order =
        new Puller.Order(
            caller.project(),
            Reference.of(request.name()),
            checked(request.login()),
            caller.may(Scope.OWNER));
    Duration wait = Times.wait(context.settings(), request.waitSec());
    long began = System.nanoTime();
    Claim claim = claim(order);
    PullTable.State state = await(caller.project(), claim.id(), wait);
    if (state.failure() != null && !claim.begun() && (order.login() != null || order.byOwner())) {
      // Whoever began it may have lacked this caller's rights.
      state =
          await(caller.project(), claim(order).id(), wait.minusNanos(System.nanoTime() - began));
    }
    return outcome(state);
  }

  public ImagePull await(Caller caller, String id, @Nullable Double waitSec) {
    return outcome(
        await(caller.project(), new PullId(id), Times.wait(context.settings(), waitSec)));
  }

  /** Pulls for a start, which has no login and no more rights than any key. */
  void complete(ProjectId project, Reference name, Consumer<String> progress) {
    PullId id = claim(new Puller.Order(project, name, null, false)).id();
    for (Duration wait = Duration.ZERO; ; wait = REPORT_EVERY) {
      ImagePull pull = outcome(await(project, id, wait));
      if (pull.image() != null) {
        return;
      }
      Long total = pull.totalBytes();
      progress.accept(
          total == null
              ? "Pulling %s.".formatted(name)
              : "Pulling %s: %s of %s."
                  .formatted(name, Texts.bytes(pull.doneBytes()), Texts.bytes(total)));
    }
  }

  private Claim claim(Puller.Order order) {
    ProjectId project = order.project();
    String name = order.name().toString();
    library.requireUsable(project, order.name());
    registries.check(order.name());
    HostSpace.require(host.scratch(), context.settings().get(Settings.DISK_RESERVE));
    Claim claim =
        context
            .store()
            .write(db -> {
              ImageTable.lock(db, project);
              Optional<PullId> running = PullTable.running(db, project, name);
              if (running.isPresent()) {
                return new Claim(running.get(), false);
              }
              if (PullTable.countRunning(db, project) >= MAX_AT_ONCE) {
                throw new CubbyException(
                    ErrorCode.NO_CAPACITY,
                    "This project is already pulling %d images.".formatted(MAX_AT_ONCE),
                    "Try again when one has finished.");
              }
              return new Claim(PullTable.insert(db, project, name, context.holder()), true);
            });
    if (claim.begun()) {
      context
          .background()
          .execute(() -> new Puller(context, library, registries).run(claim.id(), order));
    }
    return claim;
  }

  private PullTable.State await(ProjectId project, PullId id, Duration wait) {
    return context.hints().await(id, wait, () -> read(project, id), PullTable.State::hasEnded);
  }

  private PullTable.State read(ProjectId project, PullId id) {
    return context
        .store()
        .read(db -> PullTable.find(db, project, id))
        .orElseThrow(() ->
            CubbyException.notFound(
                "There is no pull %s in this project.".formatted(id),
                "List the images to see whether it has arrived, or pull again."));
  }

  private static ImagePull outcome(PullTable.State state) {
    if (state.failure() != null) {
      throw new CubbyException(state.failure());
    }
    return state.pull();
  }

  private static @Nullable RegistryLogin checked(@Nullable RegistryLogin login) {
    if (login == null) {
      return null;
    }
    if (login.password() == null && login.identityToken() == null) {
      throw CubbyException.invalid(
          "A login needs a username and a password, or an identityToken.",
          "Pass those, or leave login out.");
    }
    if (Stream.of(login.username(), login.password(), login.identityToken())
        .anyMatch(part -> part != null && part.length() > MAX_LOGIN_LENGTH)) {
      throw new CubbyException(
          ErrorCode.TOO_LARGE,
          "A part of the login is over %,d characters.".formatted(MAX_LOGIN_LENGTH),
          "Check that it is the right one.");
    }
    return login;
  }
}

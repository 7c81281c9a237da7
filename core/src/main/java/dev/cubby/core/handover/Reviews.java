package dev.cubby.core.handover;

import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.call.Context;
import dev.cubby.core.call.Times;
import dev.cubby.core.id.Ids;
import dev.cubby.core.link.DashboardUrls;
import dev.cubby.core.link.Links;
import dev.cubby.core.preview.Doors;
import dev.cubby.core.project.Caller;
import dev.cubby.core.project.ProjectTable;
import dev.cubby.core.sandbox.SandboxRow;
import dev.cubby.core.sandbox.SandboxTable;
import dev.cubby.core.sandbox.Sandboxes;
import dev.cubby.core.service.PreviewUrls;
import dev.cubby.core.service.Services;
import dev.cubby.core.settings.Settings;
import dev.cubby.core.step.NewStep;
import dev.cubby.core.step.StepTable;
import dev.cubby.core.store.Sql;
import dev.cubby.core.store.Store;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Review;
import dev.cubby.sdk.ReviewRequest;
import dev.cubby.sdk.Scope;
import dev.cubby.sdk.Service;
import dev.cubby.sdk.ServiceRequest;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a project's callers can do with reviews. {@link SharedReviews} is the reviewer's side. */
public final class Reviews {
  static final int MAX_TEXT = 4000;
  private static final int MAX_PENDING = 200;
  private static final int MAX_PENDING_PER_SANDBOX = 10;
  private static final int PAST_IN_INBOX = 50;

  private final Context context;
  private final Store store;
  private final Sandboxes sandboxes;
  private final Services services;
  private final PreviewUrls urls;
  private final Links links;

  Reviews(Context context, Sandboxes sandboxes, Services services, PreviewUrls urls, Links links) {
    this.context = context;
    this.store = context.store();
    this.sandboxes = sandboxes;
    this.services = services;
    this.urls = urls;
    this.links = links;
  }

  /** Asks for a review and waits for it. A repeated call waits for the same one. */
  public Review ask(Caller caller, String reference, ReviewRequest request) {
    caller.require(Scope.WRITE);
    Duration wait = Times.wait(context.settings(), request.waitSec());
    if (request.reviewId() != null) {
      return await(caller, require(caller, request.reviewId()), wait);
    }
    SandboxRow sandbox = sandboxes.settled(caller, reference);
    String what = Texts.label("what", request.what(), MAX_TEXT);
    String service = service(caller, sandbox, request);
    return await(caller, store.write(db -> record(db, caller, sandbox, what, service)), wait);
  }

  /** Waiting is no activity: the review itself keeps its sandbox. */
  public Review get(Caller caller, String id, @Nullable Double waitSec) {
    return await(
        caller,
        require(caller, id),
        Times.wait(context.settings(), requireNonNullElse(waitSec, 0.0)));
  }

  /** Ends its link. One that is over stays as it is. */
  public Review cancel(Caller caller, String id) {
    caller.require(Scope.WRITE);
    ReviewRow review = require(caller, id);
    if (review.isPending()) {
      store.change(db -> {
        if (ReviewTable.close(db, review, Review.Status.CANCELLED)) {
          Timeline.note(
              db,
              review.sandbox(),
              NewStep.done(NewStep.Kind.ANSWER, caller.name(), "Withdraw the review"),
              context.now());
        }
      });
      context.hints().changed(review.id());
    }
    return view(caller, require(caller, id));
  }

  /** Lets go of the sandboxes of reviews that have expired. */
  public void runTimers() {
    for (ReviewRow review : store.read(db -> ReviewTable.overdue(db, context.now()))) {
      store.change(db -> ReviewTable.close(db, review, Review.Status.EXPIRED));
    }
  }

  public void collect() {
    store.change(db ->
        ReviewTable.forget(db, context.now().minus(context.settings().get(Settings.REVIEW_KEEP))));
  }

  List<Review> inbox(Caller caller) {
    Instant now = context.now();
    return store
        .read(db ->
            Stream.concat(
                    ReviewTable.pending(db, caller.project(), now).stream(),
                    ReviewTable.past(db, caller.project(), PAST_IN_INBOX, now).stream())
                .toList())
        .stream()
        .map(review -> view(caller, review))
        .toList();
  }

  String shareUrl(ReviewRow review) {
    return urls.neighbour() + "/review/" + links.seal(Links.Purpose.REVIEW, review.id());
  }

  /** The service to show, which is made if the port has none; null for the screen. */
  private @Nullable String service(Caller caller, SandboxRow sandbox, ReviewRequest request) {
    Integer port = request.port();
    List<Service> all = sandboxes.services(caller, sandbox.id().value());
    Optional<Service> web =
        all.stream()
            .filter(each -> each.web() && (port == null || listensOn(each, port)))
            .findFirst();
    if (request.open() == Review.Subject.BOX && port != null) {
      throw CubbyException.invalid(
          "A review of the screen has no port.", "Leave out port, or pass open: web.");
    }
    if (request.open() == Review.Subject.BOX
        || (request.open() == null && port == null && web.isEmpty())) {
      if (!sandbox.image().hasScreen()) {
        throw CubbyException.invalid(
            "Sandbox %s has no screen to show, since its image is %s."
                .formatted(sandbox.id(), sandbox.image().name()),
            "Pass the port of a web app that runs in it.");
      }
      return null;
    }
    if (web.isPresent()) {
      return web.get().name();
    }
    if (port == null) {
      throw CubbyException.invalid(
          "Sandbox %s has no web service to show.".formatted(sandbox.id()),
          "Pass the port on which the app listens.");
    }
    ServiceRequest wanted =
        all.stream()
            .filter(each -> listensOn(each, port))
            .findFirst()
            .map(each -> ServiceRequest.named(each.name()))
            .orElseGet(() -> ServiceRequest.named("port-" + port).port(port))
            .web(true)
            .build();
    var _ = services.wire(caller, sandbox.id().value(), wanted, 0.0);
    return wanted.name();
  }

  private static boolean listensOn(Service service, int port) {
    return service.externalUrl() == null
        && (service.port() == port || Objects.equals(service.targetPort(), port));
  }

  private ReviewRow record(
      Sql db, Caller caller, SandboxRow sandbox, @Nullable String asked, @Nullable String service) {
    Instant now = context.now();
    ProjectTable.lock(db, caller.project());
    SandboxTable.touch(db, sandbox.id(), caller, now);
    SandboxTable.get(db, sandbox.id()).requireUnfinished();
    List<ReviewRow> pending = ReviewTable.pending(db, caller.project(), now);
    List<ReviewRow> own =
        pending.stream().filter(each -> each.sandbox().equals(sandbox.id())).toList();
    for (ReviewRow earlier : own) {
      if ((asked == null || asked.equals(earlier.what()))
          && Objects.equals(service, earlier.service())) {
        return earlier;
      }
    }
    if (own.size() >= MAX_PENDING_PER_SANDBOX || pending.size() >= MAX_PENDING) {
      throw new CubbyException(
          ErrorCode.NO_CAPACITY,
          "At most %d reviews of a sandbox, and %d of a project, can be pending."
              .formatted(MAX_PENDING_PER_SANDBOX, MAX_PENDING),
          "Wait for an earlier one by its reviewId, or ask the person to clear their inbox.");
    }
    String what =
        asked != null
            ? asked
            : requireNonNullElse(sandbox.goal(), "Try it, and say what you think.");
    Instant expiresAt = now.plus(context.settings().get(Settings.REVIEW_LIFETIME));
    ReviewRow review =
        new ReviewRow(
            Ids.random("rev"),
            caller.project(),
            sandbox.id(),
            sandbox.name(),
            Review.Status.PENDING,
            what,
            service,
            service == null ? null : Doors.addGuestKey(db, sandbox.id(), service, expiresAt),
            caller.name(),
            caller.conversation(),
            now,
            expiresAt,
            null);
    ReviewTable.add(db, review);
    StepTable.add(
        db,
        sandbox.id(),
        NewStep.done(NewStep.Kind.REVIEW, caller.name(), "Ask for a review").withNote(what),
        now);
    Webhooks.queue(
        db,
        caller.project(),
        Webhooks.Announcement.of(
            "review",
            "Ready for review: " + Timeline.title(sandbox),
            what,
            shareUrl(review),
            sandbox.id().value()),
        now);
    return review;
  }

  private Review await(Caller caller, ReviewRow review, Duration wait) {
    return view(
        caller,
        context
            .hints()
            .await(review.id(), wait, () -> require(caller, review.id()), now -> !now.isPending()));
  }

  private ReviewRow require(Caller caller, String typed) {
    String id = Texts.withoutNul("reviewId", typed.strip());
    return store
        .read(db -> ReviewTable.find(db, id, context.now()))
        .filter(review -> review.project().equals(caller.project()))
        .orElseThrow(() ->
            CubbyException.notFound(
                "There is no review \"%s\" in this project.".formatted(Texts.abbreviate(id, 60)),
                "Pass the reviewId exactly as it was returned, or leave it out to ask for a new"
                    + " review."));
  }

  private Review view(Caller caller, ReviewRow review) {
    ReviewRow.Reply reply = review.reply();
    return new Review(
        review.id(),
        review.status(),
        caller.may(Scope.WRITE) ? shareUrl(review) : null,
        reply == null ? null : reply.reportId(),
        reply == null ? null : reply.notes(),
        reply == null ? null : reply.author(),
        reply == null ? null : reply.signedIn(),
        review.isPending() ? notice(review) : null,
        review.what(),
        review.subject(),
        review.sandbox().value(),
        review.sandboxName(),
        review.askedBy(),
        review.createdAt(),
        review.expiresAt(),
        DashboardUrls.sandbox(context.settings(), review.sandbox()));
  }

  private @Nullable String notice(ReviewRow review) {
    SandboxRow sandbox = store.read(db -> SandboxTable.find(db, review.sandbox())).orElse(null);
    if (sandbox == null || sandbox.isOver()) {
      return "Its sandbox has ended, so the link has nothing to show. It still takes an answer.";
    }
    if (review.service() != null && urls.areOutOfReach()) {
      return "The app opens only on the server's own machine, until the owner sets preview.domain."
          + " A review with open: box works anywhere.";
    }
    return sandbox.expiresAt() != null && sandbox.expiresAt().isBefore(review.expiresAt())
        ? "The sandbox's lifetime ends at %s, answered or not.".formatted(sandbox.expiresAt())
        : null;
  }
}

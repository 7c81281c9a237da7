package dev.cubby.core.handover;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.call.Context;
import dev.cubby.core.call.Times;
import dev.cubby.core.id.Ids;
import dev.cubby.core.link.DashboardUrls;
import dev.cubby.core.link.Links;
import dev.cubby.core.project.Caller;
import dev.cubby.core.project.Keys;
import dev.cubby.core.project.ProjectTable;
import dev.cubby.core.sandbox.SandboxRow;
import dev.cubby.core.sandbox.SandboxTable;
import dev.cubby.core.sandbox.Sandboxes;
import dev.cubby.core.service.GuestKeys;
import dev.cubby.core.settings.Settings;
import dev.cubby.core.step.NewStep;
import dev.cubby.core.step.StepTable;
import dev.cubby.core.store.Sql;
import dev.cubby.core.store.Store;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Resume;
import dev.cubby.sdk.Review;
import dev.cubby.sdk.ReviewRequest;
import dev.cubby.sdk.Scope;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a project's callers can do with reviews. {@link SharedReviews} is the reviewer's side. */
public final class Reviews {
  static final int MAX_TEXT = 4000;
  private static final int MAX_PENDING = 200;
  private static final int MAX_PENDING_PER_SANDBOX = 10;
  private static final int PAST_IN_INBOX = 50;
  private static final String END_YOUR_TURN =
      "You have a supervisor, so do not wait: give the person shareUrl and end your turn. The"
          + " report starts your next one.";

  private final Context context;
  private final Store store;
  private final Sandboxes sandboxes;
  private final Subjects subjects;
  private final Keys keys;
  private final Links links;

  Reviews(Context context, Handovers.Needs needs) {
    this.context = context;
    this.store = context.store();
    this.sandboxes = needs.sandboxes();
    this.subjects = new Subjects(needs);
    this.keys = needs.keys();
    this.links = needs.links();
  }

  /** Asks for a review and waits for it. A repeated call waits for the same one. */
  public Review ask(Caller caller, String reference, ReviewRequest request) {
    caller.require(Scope.WRITE);
    Duration wait = Times.wait(context.settings(), request.waitSec());
    if (request.reviewId() != null) {
      return await(caller, require(caller, request.reviewId()), wait, null);
    }
    long began = System.nanoTime();
    String what = Texts.label("what", request.what(), MAX_TEXT);
    SandboxRow sandbox = sandboxes.settled(caller, reference);
    // A review that will be refused must not open a preview.
    Subjects.Choice choice =
        subjects.choose(
            caller, sandbox, request, () -> store.change(db -> requireRoom(db, caller, sandbox)));
    // A repeat must not reload the page under the person's hands.
    String problem =
        store.read(db -> earlier(db, caller, sandbox, what, choice)).isPresent()
            ? null
            : subjects.prepare(caller, sandbox, choice).orElse(null);
    ReviewRow review = store.write(db -> record(db, caller, sandbox, what, choice));
    return await(
        caller,
        review,
        problem == null ? wait.minusNanos(System.nanoTime() - began) : Duration.ZERO,
        problem);
  }

  /** Waiting is no activity: the review itself keeps its sandbox. */
  public Review get(Caller caller, String id, @Nullable Double waitSec) {
    return await(
        caller,
        require(caller, id),
        Times.wait(context.settings(), requireNonNullElse(waitSec, 0.0)),
        null);
  }

  /** Ends its link. One that is over stays as it is. */
  public Review cancel(Caller caller, String id) {
    caller.require(Scope.WRITE);
    ReviewRow review = require(caller, id);
    if (review.isPending()) {
      withdraw(review, caller.name(), null);
    }
    return view(caller, require(caller, id), null);
  }

  /** Lets go of the sandboxes of reviews that have expired, or have lost their asker. */
  public void runTimers() {
    for (ReviewRow review : store.read(db -> ReviewTable.overdue(db, context.now()))) {
      store.change(db -> ReviewTable.close(db, review, Review.Status.EXPIRED));
    }
    for (String key : store.read(ReviewTable::askerKeys)) {
      if (!keys.allows(key, Scope.WRITE)) {
        store
            .read(db -> ReviewTable.askedWith(db, key, context.now()))
            .forEach(
                review -> withdraw(review, NewStep.CUBBY, "Whoever asked for it has lost access."));
      }
    }
  }

  public void collect() {
    store.change(db -> {
      ReviewTable.forget(db, context.now().minus(context.settings().get(Settings.REVIEW_KEEP)));
      SupervisorTable.forget(db, context.now().minus(Duration.ofDays(1)));
    });
  }

  List<Review> inbox(Caller caller) {
    Instant now = context.now();
    return store
        .read(db ->
            Stream.of(
                    ReviewTable.pending(db, caller.project(), now),
                    ReviewTable.past(db, caller.project(), PAST_IN_INBOX, now),
                    ReviewTable.undelivered(db, caller.project(), MAX_PENDING, now))
                .flatMap(List::stream)
                .distinct()
                .toList())
        .stream()
        .map(review -> view(caller, review, null))
        .toList();
  }

  String shareUrl(ReviewRow review) {
    return DashboardUrls.review(context.settings(), links.seal(Links.Purpose.REVIEW, review.id()));
  }

  /** Null if it has no supervisor, or has ended unanswered. */
  @Nullable Resume resume(ReviewRow review) {
    return review.conversation() == null || (!review.isPending() && review.reply() == null)
        ? null
        : store
            .read(db -> SupervisorTable.standing(db, review.id()))
            .map(standing -> standing.view(context.now()))
            .orElse(null);
  }

  /** Such a caller gets each report once, in a turn of its own, and so not from a waiting call. */
  private boolean isSupervisedAsker(Caller caller, ReviewRow review) {
    String conversation = caller.conversation();
    return conversation != null
        && conversation.equals(review.conversation())
        && store.read(db -> SupervisorTable.isSupervised(db, caller.project(), conversation));
  }

  private void withdraw(ReviewRow review, String actor, @Nullable String why) {
    store.change(db -> {
      if (ReviewTable.close(db, review, Review.Status.CANCELLED)) {
        Timeline.note(
            db,
            review.sandbox(),
            NewStep.done(NewStep.Kind.ANSWER, actor, "Withdraw the review").withNote(why),
            context.now());
      }
    });
    context.hints().changed(review.id());
  }

  /** Another key's review will not do, since a link ends with the key that asked for it. */
  private Optional<ReviewRow> earlier(
      Sql db, Caller caller, SandboxRow sandbox, @Nullable String asked, Subjects.Choice choice) {
    return ReviewTable.askedWith(db, requireNonNull(caller.key()), context.now()).stream()
        .filter(each ->
            each.sandbox().equals(sandbox.id())
                && (asked == null || asked.equals(each.what()))
                && choice.equals(new Subjects.Choice(each.service(), each.subject()))
                && !hasLostItsApp(db, each))
        .findFirst();
  }

  private boolean hasLostItsApp(Sql db, ReviewRow review) {
    return review.guestKey() != null
        && GuestKeys.find(db, review.guestKey(), context.now()).isEmpty();
  }

  private void requireRoom(Sql db, Caller caller, SandboxRow sandbox) {
    List<ReviewRow> pending = ReviewTable.pending(db, caller.project(), context.now());
    long own = pending.stream().filter(each -> each.sandbox().equals(sandbox.id())).count();
    if (own >= MAX_PENDING_PER_SANDBOX || pending.size() >= MAX_PENDING) {
      throw new CubbyException(
          ErrorCode.NO_CAPACITY,
          "At most %d reviews of a sandbox, and %d of a project, can be pending."
              .formatted(MAX_PENDING_PER_SANDBOX, MAX_PENDING),
          "Wait for an earlier one by its reviewId, or ask the person to clear their inbox.");
    }
  }

  private ReviewRow record(
      Sql db, Caller caller, SandboxRow sandbox, @Nullable String asked, Subjects.Choice choice) {
    Instant now = context.now();
    ProjectTable.lock(db, caller.project());
    SandboxTable.touch(db, sandbox.id(), caller, now);
    SandboxTable.get(db, sandbox.id()).requireUnfinished();
    Optional<ReviewRow> earlier = earlier(db, caller, sandbox, asked, choice);
    if (earlier.isPresent()) {
      return earlier.get();
    }
    requireRoom(db, caller, sandbox);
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
            choice.service(),
            choice.shown() == Review.Subject.WEB
                ? GuestKeys.add(db, sandbox.id(), requireNonNull(choice.service()), expiresAt)
                : null,
            caller.name(),
            requireNonNull(caller.key()),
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

  private Review await(Caller caller, ReviewRow review, Duration wait, @Nullable String problem) {
    return view(
        caller,
        context
            .hints()
            .await(
                review.id(),
                isSupervisedAsker(caller, review) ? Duration.ZERO : wait,
                () -> require(caller, review.id()),
                now -> !now.isPending()),
        problem);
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

  private Review view(Caller caller, ReviewRow review, @Nullable String problem) {
    ReviewRow.Reply reply = review.reply();
    boolean supervised = isSupervisedAsker(caller, review);
    Resume resume = resume(review);
    String notice = review.isPending() ? notice(review, problem) : null;
    if (supervised
        && resume != null
        && resume.state() != Resume.State.DELIVERED
        && resume.state() != Resume.State.RUNNING) {
      notice = notice == null ? END_YOUR_TURN : notice + " " + END_YOUR_TURN;
    }
    return new Review(
        review.id(),
        review.status(),
        caller.may(Scope.WRITE) ? shareUrl(review) : null,
        reply == null ? null : reply.reportId(),
        reply == null || supervised ? null : reply.notes(),
        reply == null || supervised ? null : reply.author(),
        reply == null ? null : reply.signedIn(),
        notice,
        resume,
        review.what(),
        review.subject(),
        review.sandbox().value(),
        review.sandboxName(),
        review.askedBy(),
        review.createdAt(),
        review.expiresAt(),
        DashboardUrls.sandbox(context.settings(), review.sandbox()));
  }

  private @Nullable String notice(ReviewRow review, @Nullable String problem) {
    SandboxRow sandbox = store.read(db -> SandboxTable.find(db, review.sandbox())).orElse(null);
    if (sandbox == null || sandbox.isOver()) {
      return "Its sandbox has ended, so the link has nothing to show. It still takes an answer.";
    }
    if (store.read(db -> hasLostItsApp(db, review))) {
      return "Its service has been given a new URL, pointed elsewhere or removed, so the link no"
          + " longer opens the app. It still takes an answer. Ask again for a link that"
          + " does.";
    }
    StringJoiner notice = new StringJoiner(" ");
    if (problem != null) {
      notice.add(problem);
    }
    if (review.screenStandsIn()) {
      notice
          .add(Subjects.WHY_SCREEN)
          .add("Whoever has the link gets the whole screen, and so the sandbox.");
    }
    if (sandbox.expiresAt() != null && sandbox.expiresAt().isBefore(review.expiresAt())) {
      notice.add(
          "The sandbox's lifetime ends at %s, answered or not.".formatted(sandbox.expiresAt()));
    }
    return notice.length() == 0 ? null : notice.toString();
  }
}

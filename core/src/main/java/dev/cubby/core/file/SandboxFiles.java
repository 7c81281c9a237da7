package dev.cubby.core.file;

import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.call.Context;
import dev.cubby.core.guest.GuestFiles;
import dev.cubby.core.guest.GuestTrees;
import dev.cubby.core.project.Caller;
import dev.cubby.core.sandbox.Running;
import dev.cubby.core.sandbox.SandboxRow;
import dev.cubby.core.sandbox.SandboxTable;
import dev.cubby.core.sandbox.Sandboxes;
import dev.cubby.core.sandbox.Turns;
import dev.cubby.core.settings.Settings;
import dev.cubby.core.step.NewStep;
import dev.cubby.core.store.Locks;
import dev.cubby.core.store.Store;
import dev.cubby.core.text.Mask;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.FileContent;
import dev.cubby.sdk.FileEntry;
import dev.cubby.sdk.FileListing;
import dev.cubby.sdk.Scope;
import dev.cubby.sdk.Survey;
import dev.cubby.sdk.SurveyRequest;
import dev.cubby.sdk.Written;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What callers can do with a sandbox's files. All of it goes through the guest, counts as activity
 * and wakes the sandbox; each change is a step. An {@link IOException} is the caller's own
 * stream's.
 */
public final class SandboxFiles {
  private static final int PAGE_BYTES = 16 << 10;
  private static final int MAX_PAGE_BYTES = 256 << 10;
  private static final int PAGE_ENTRIES = 200;
  private static final int MAX_PAGE_ENTRIES = 2000;
  private static final int MAX_FOLDER_ENTRIES = 100_000;

  private static final String MASKED =
      "Asterisks stand for a secret's value here. Do not write this text back; edit the parts round"
          + " them.";

  private final Context context;
  private final Store store;
  private final Sandboxes sandboxes;
  private final FileSteps steps;
  private final Turns turns;

  private record Target(
      SandboxRow sandbox, GuestFiles files, GuestTrees trees, String path, boolean hasTurn) {}

  private interface Change {
    long apply() throws IOException;
  }

  public SandboxFiles(Context context, Sandboxes sandboxes, DiskQuota quota) {
    this.steps = new FileSteps(context, quota);
    this.turns = new Turns(context);
    this.context = context;
    this.store = context.store();
    this.sandboxes = sandboxes;
  }

  /**
   * The files on behalf of a user, or of the image's if that is absent.
   *
   * @throws CubbyException {@code UNAUTHENTICATED} if the sandbox has no such user
   */
  public UserFiles of(Caller caller, String sandbox, @Nullable String user) {
    Running running = sandboxes.use(caller, sandbox);
    store.change(db -> SandboxTable.touch(db, running.row().id(), caller, context.now()));
    return new UserFiles(context, steps, caller, running, user);
  }

  public FileEntry stat(Caller caller, Place place) {
    Target target = open(caller, place);
    return target.files().stat(target.path());
  }

  /** A page of a folder; {@code offset} and {@code limit} count entries. */
  public FileListing list(
      Caller caller, Place place, @Nullable Long offset, @Nullable Integer limit) {
    long from = offset(offset);
    int count = limit(limit, 1, PAGE_ENTRIES, MAX_PAGE_ENTRIES);
    Target target = open(caller, place);
    List<FileEntry> all = target.files().list(target.path(), MAX_FOLDER_ENTRIES);
    Mask mask = context.vault().mask(caller.project());
    return new FileListing(
        target.path(),
        all.size(),
        all.size() - from > count ? from + count : null,
        all.stream()
            .sorted(Comparator.comparing(FileEntry::name))
            .skip(from)
            .limit(count)
            .map(each ->
                new FileEntry(
                    mask.apply(each.name()),
                    each.type(),
                    each.size(),
                    each.mode(),
                    each.modifiedAt()))
            .toList());
  }

  /** Like an archive, it is for programs, and its names are not masked. */
  public Survey survey(Caller caller, Place place, SurveyRequest request) {
    Surveys.check(request);
    Target target = open(caller, place);
    try (Turns.Turn _ = turn(target)) {
      return Surveys.take(
          context, target.sandbox().disk().id(), target.trees(), target.path(), request);
    }
  }

  /** A page of a file; {@code offset} and {@code limit} count bytes. */
  public FileContent read(
      Caller caller,
      Place place,
      @Nullable Long offset,
      @Nullable Integer limit,
      FileContent.@Nullable Encoding encoding) {
    long from = offset(offset);
    int count = limit(limit, 4, PAGE_BYTES, MAX_PAGE_BYTES); // The longest character must fit.
    Target target = open(caller, place);
    Mask mask =
        encoding == FileContent.Encoding.BASE64
            ? Mask.NONE
            : context.vault().mask(caller.project());
    // It reads beyond both ends, since a secret may straddle either.
    int lead = (int) Math.min(from, mask.longest());
    byte[] plain;
    try (Turns.Turn _ = turn(target)) {
      plain = bytes(target, from - lead, lead + count + 1 + mask.longest());
    }
    int start = Math.min(lead, plain.length);
    int end = Math.min(lead + count + 1, plain.length);
    byte[] bytes = Arrays.copyOfRange(mask.apply(plain), start, end);
    return Pages.of(
        target.path(),
        target.files().stat(target.path()).size(),
        from,
        bytes,
        count,
        requireNonNullElse(encoding, FileContent.Encoding.UTF8),
        Arrays.equals(plain, start, end, bytes, 0, bytes.length) ? null : MASKED);
  }

  public Written write(
      Caller caller, Place place, String content, FileContent.@Nullable Encoding encoding) {
    byte[] bytes = Pages.decode(content, requireNonNullElse(encoding, FileContent.Encoding.UTF8));
    return replace(caller, open(caller, place), NewStep.Kind.WRITE, () -> bytes);
  }

  /** Replaces one exact match. Edits that arrive together take turns, so none is lost. */
  public Written edit(Caller caller, Place place, String old, String replacement) {
    Target target = open(caller, place);
    try (Locks.Held _ = store.locks().take("edit " + target.sandbox().id())) {
      return replace(
          caller,
          target,
          NewStep.Kind.EDIT,
          () -> Replacement.apply(target.path(), whole(target), old, replacement));
    }
  }

  public void download(Caller caller, Place place, OutputStream out) throws IOException {
    Target target = open(caller, place);
    try (Turns.Turn _ = turn(target)) {
      fileLimit(target).require(target.path(), target.files().stat(target.path()).size());
      target.files().read(target.path(), 0, Long.MAX_VALUE, fileMeter(target).watch(out));
    }
  }

  /** Writes a folder's contents as a tar archive. */
  public void downloadTree(Caller caller, Place place, OutputStream tar) throws IOException {
    Target target = open(caller, place);
    try (Turns.Turn _ = turn(target)) {
      target.files().readTree(target.path(), folderMeter(target).watch(tar));
    }
  }

  /** Replaces a file atomically; {@code mode} is in octal. */
  public Written upload(Caller caller, Place place, @Nullable String mode, InputStream content)
      throws IOException {
    return upload(caller, place, mode, content, -1);
  }

  /** Reads nothing if {@code announcedBytes}, which is -1 if unknown, is over the limit. */
  public Written upload(
      Caller caller, Place place, @Nullable String mode, InputStream content, long announcedBytes)
      throws IOException {
    if (mode != null && !mode.matches("0?[0-7]{3,4}")) {
      throw CubbyException.invalid(
          "mode is not a permission in octal.", "Write it like 0644 or 755.");
    }
    Integer bits = mode == null ? null : Integer.parseInt(mode, 8);
    Target target = open(caller, place);
    return record(
        caller,
        target,
        NewStep.Kind.UPLOAD,
        () -> {
          fileLimit(target).require(target.path(), announcedBytes);
          return target.files().write(target.path(), bits, fileMeter(target).watch(content));
        });
  }

  /** Unpacks a tar archive into a folder. {@code announcedBytes} is as for a file. */
  public Written uploadTree(Caller caller, Place place, InputStream tar, long announcedBytes)
      throws IOException {
    Target target = open(caller, place);
    folderLimit(target).require(target.path(), announcedBytes);
    return record(
        caller,
        target,
        NewStep.Kind.UPLOAD,
        () -> target.files().writeTree(target.path(), folderMeter(target).watch(tar)));
  }

  private Target open(Caller caller, Place place) {
    caller.require(Scope.WRITE);
    boolean looking = place.clearance() == Place.Clearance.LOOKING;
    Running running =
        looking ? sandboxes.awake(caller, place.sandbox()) : sandboxes.use(caller, place.sandbox());
    SandboxRow sandbox = running.row();
    if (!looking) {
      store.change(db -> SandboxTable.touch(db, sandbox.id(), caller, context.now()));
    }
    return new Target(
        sandbox,
        running.guest().files(sandbox.user(place.user())),
        running.guest().trees(sandbox.user(place.user())),
        looking || place.clearance() == Place.Clearance.NONE
            ? sandbox.resolveFile("path", place.path())
            : place.path(),
        looking || place.clearance() == Place.Clearance.PATH_AND_TURN);
  }

  private Written replace(
      Caller caller, Target target, NewStep.Kind kind, Supplier<byte[]> content) {
    try {
      return record(
          caller,
          target,
          kind,
          () ->
              target
                  .files()
                  .write(
                      target.path(),
                      null,
                      fileMeter(target).watch(new ByteArrayInputStream(content.get()))));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Written record(Caller caller, Target target, NewStep.Kind kind, Change change)
      throws IOException {
    try (Turns.Turn _ = turn(target)) {
      return steps.record(
          caller,
          target.sandbox(),
          kind,
          target.path(),
          step -> new Written(target.path(), change.apply(), step.value()));
    }
  }

  private byte[] whole(Target target) {
    int limit = (int) Math.min(context.settings().get(Settings.REQUEST), Integer.MAX_VALUE - 16);
    byte[] bytes = bytes(target, 0, limit + 1);
    if (bytes.length > limit) {
      throw new CubbyException(
          ErrorCode.TOO_LARGE,
          "%s is over %s, the limit for an edit.".formatted(target.path(), Texts.bytes(limit)),
          "Change it with a command such as sed.");
    }
    return bytes;
  }

  private static byte[] bytes(Target target, long offset, int length) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try {
      target.files().read(target.path(), offset, length, bytes);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  private Turns.Turn turn(Target target) {
    return target.hasTurn() ? () -> {} : turns.takeIfExclusive(target.sandbox(), "a transfer");
  }

  private TransferLimit fileLimit(Target target) {
    return TransferLimit.ofFile(context.settings(), target.sandbox());
  }

  private Meter fileMeter(Target target) {
    return meter(target, fileLimit(target));
  }

  private Meter folderMeter(Target target) {
    return meter(target, folderLimit(target));
  }

  private TransferLimit folderLimit(Target target) {
    return TransferLimit.ofFolder(context.settings(), target.sandbox());
  }

  private Meter meter(Target target, TransferLimit limit) {
    return new Meter(context, target.sandbox().id(), target.path(), limit);
  }

  private static long offset(@Nullable Long offset) {
    if (offset != null && offset < 0) {
      throw CubbyException.invalid(
          "offset is negative.", "Start at 0, then pass each page's nextOffset.");
    }
    return requireNonNullElse(offset, 0L);
  }

  private static int limit(@Nullable Integer limit, int least, int standard, int most) {
    if (limit != null && limit < 1) {
      throw CubbyException.invalid(
          "limit must be at least 1.",
          "Leave it out for %d, or pass up to %d.".formatted(standard, most));
    }
    return limit == null ? standard : Math.clamp(limit, least, most);
  }
}

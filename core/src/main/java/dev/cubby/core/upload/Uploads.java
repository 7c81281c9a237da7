package dev.cubby.core.upload;

import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.blob.Blobs;
import dev.cubby.core.call.Context;
import dev.cubby.core.call.DeadServers;
import dev.cubby.core.file.Place;
import dev.cubby.core.file.SandboxFiles;
import dev.cubby.core.id.Ids;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.id.Secrets;
import dev.cubby.core.link.Links;
import dev.cubby.core.project.Caller;
import dev.cubby.core.sandbox.SandboxRow;
import dev.cubby.core.sandbox.SandboxTable;
import dev.cubby.core.sandbox.Sandboxes;
import dev.cubby.core.settings.Settings;
import dev.cubby.core.store.Store;
import dev.cubby.core.upload.UploadTable.Slot;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.FileEntry;
import dev.cubby.sdk.UploadLink;
import dev.cubby.sdk.Written;
import dev.cubby.sdk.internal.Uploaded;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Makes upload links and takes their uploads. Of uploads that overlap, the first to arrive whole
 * wins, so one that has stalled never locks its sender out. Any failure leaves the link usable.
 */
public final class Uploads {
  private static final int MAX_UNUSED_PER_SANDBOX = 100;
  private static final int MAX_AT_ONCE_PER_LINK = 4;

  /** An upload that began in time may end after its link has expired. */
  private static final Duration KEPT_AFTER_EXPIRY = Duration.ofDays(1);

  private final Context context;
  private final Store store;
  private final Sandboxes sandboxes;
  private final SandboxFiles files;
  private final Links links;
  private final Unpacking unpacking;
  private final ConcurrentMap<String, Integer> arriving = new ConcurrentHashMap<>();

  /**
   * What the holder of a link may know.
   *
   * @param sandbox its name, or else its id
   * @param maker the name of the key that made the link
   */
  public record Invitation(
      String sandbox,
      String path,
      boolean folder,
      String maker,
      long maxBytes,
      Duration timeLeft) {}

  public Uploads(
      Context context, Blobs blobs, Sandboxes sandboxes, SandboxFiles files, Links links) {
    this.context = context;
    this.store = context.store();
    this.sandboxes = sandboxes;
    this.files = files;
    this.links = links;
    this.unpacking = new Unpacking(context.settings(), blobs);
  }

  /** Makes a link to a file, or to a folder if the path ends in a slash or is a folder now. */
  public UploadLink create(Caller caller, Place place) {
    SandboxRow sandbox = sandboxes.use(caller, place.sandbox()).row();
    String path = target(caller, sandbox, place);
    String secret = Ids.randomText(20);
    Links.Link link = links.sign(caller, Links.Purpose.UPLOAD, secret);
    store.change(db -> {
      SandboxTable.touch(db, sandbox.id(), context.now()); // Locks the row for the count.
      if (UploadTable.countUnused(db, sandbox.id(), context.now()) >= MAX_UNUSED_PER_SANDBOX) {
        throw new CubbyException(
            ErrorCode.NO_CAPACITY,
            "This sandbox has its limit of %d unused upload links."
                .formatted(MAX_UNUSED_PER_SANDBOX),
            "Use one of them, or wait until one expires.");
      }
      UploadTable.add(db, Secrets.hash(secret), sandbox.id(), path, place.user(), link.expiresAt());
    });
    return new UploadLink(
        link.url(),
        path,
        path.endsWith("/"),
        link.expiresAt(),
        "curl --fail-with-body -T FILE URL, or -F file=@FILE, or --data-binary @FILE, with URL"
            + " exactly as given.");
  }

  /** Describes a link that can still be used. It uses nothing up, and wakes nothing. */
  public Invitation describe(String token) {
    Links.Grant grant = links.check(Links.Purpose.UPLOAD, token);
    Slot slot = free(Secrets.hash(grant.subject()));
    SandboxRow sandbox = unfinished(slot.sandbox());
    return new Invitation(
        requireNonNullElse(sandbox.name(), sandbox.id().value()),
        slot.path(),
        slot.isFolder(),
        grant.maker().name(),
        maxBytes(sandbox),
        Duration.between(context.now(), grant.expiresAt()));
  }

  /**
   * Refuses a link that cannot be used, or an upload of this length, which is negative if unknown.
   */
  public void requireRoom(String token, long announcedBytes) {
    Arrival.requireWithin(describe(token).maxBytes(), announcedBytes);
  }

  /**
   * Takes an upload, as a step by the link's maker. An {@link IOException} is the sender's.
   *
   * @param sentName what the sender calls the file, which matters only in a folder
   */
  public Uploaded receive(String token, @Nullable String sentName, InputStream content)
      throws IOException {
    Links.Grant grant = links.check(Links.Purpose.UPLOAD, token);
    Slot slot = free(Secrets.hash(grant.subject()));
    SandboxRow sandbox = unfinished(slot.sandbox());
    AtomicBoolean taken = new AtomicBoolean();
    Uploaded uploaded = null;
    try {
      if (arriving.merge(slot.hash(), 1, Integer::sum) > MAX_AT_ONCE_PER_LINK) {
        throw inUse();
      }
      InputStream arrival =
          new Arrival(
              content,
              maxBytes(sandbox),
              () -> store.change(db -> SandboxTable.touch(db, sandbox.id(), context.now())),
              () -> {
                take(grant, slot);
                taken.set(true);
              });
      uploaded = put(grant.maker(), slot, sentName, arrival, maxBytes(sandbox));
      return uploaded;
    } finally {
      arriving.computeIfPresent(slot.hash(), (_, count) -> count == 1 ? null : count - 1);
      boolean used = uploaded != null;
      if (taken.get()) {
        store.settle(db -> UploadTable.release(db, slot.hash(), used));
      }
    }
  }

  /** Frees the links whose uploads a server was putting in place when it died. */
  public void abandon(String server) {
    store.change(db -> UploadTable.releaseAll(db, server));
  }

  public void collect() {
    store
        .read(db -> DeadServers.besides(db, context.holder(), context.now()))
        .forEach(this::abandon);
    store.change(db -> UploadTable.deleteExpired(db, context.now().minus(KEPT_AFTER_EXPIRY)));
  }

  private Uploaded put(
      Caller maker, Slot slot, @Nullable String sentName, InputStream content, long maxBytes)
      throws IOException {
    String name = slot.isFolder() ? SentNames.check(sentName) : "";
    boolean unpack = slot.isFolder() && (name.isEmpty() || SentNames.isArchive(name));
    Place place =
        new Place(
            slot.sandbox().value(),
            slot.path() + (unpack ? "" : name),
            slot.user(),
            Place.Clearance.PATH);
    Written written =
        unpack
            ? unpacking.unpack(content, maxBytes, tar -> files.uploadTree(maker, place, tar, -1))
            : files.upload(maker, place, null, content);
    return new Uploaded(written.path(), written.size(), unpack);
  }

  /** Looks at the path now, so that its maker hears of a mistake before a person does. */
  private String target(Caller caller, SandboxRow sandbox, Place place) {
    String path = sandbox.resolveFile("path", place.path()).replaceFirst("/\\.\\z", "/");
    try {
      FileEntry entry =
          files.stat(
              caller, new Place(sandbox.id().value(), path, place.user(), Place.Clearance.PATH));
      return entry.type() == FileEntry.Type.DIRECTORY && !path.endsWith("/") ? path + "/" : path;
    } catch (CubbyException e) {
      if (e.code() != ErrorCode.NOT_FOUND) {
        throw e;
      }
      return path;
    }
  }

  private void take(Links.Grant grant, Slot slot) {
    links.requireUnrevoked(grant);
    if (!store.write(db -> UploadTable.take(db, slot.hash(), context.holder()))) {
      free(slot.hash()); // Says why not, unless the other upload has failed just now.
      throw inUse();
    }
  }

  private Slot free(String hash) {
    Slot slot = store.read(db -> UploadTable.find(db, hash)).orElseThrow(Uploads::ended);
    if (slot.used()) {
      throw new CubbyException(
          ErrorCode.ENDED,
          "This link has been used: it takes one upload, and that has arrived.",
          "To upload something else, ask for a new link.");
    }
    if (slot.taken()) {
      throw inUse();
    }
    return slot;
  }

  private SandboxRow unfinished(SandboxId id) {
    return store
        .read(db -> SandboxTable.find(db, id))
        .filter(sandbox -> !sandbox.isOver())
        .orElseThrow(Uploads::ended);
  }

  private long maxBytes(SandboxRow sandbox) {
    return Math.min(context.settings().get(Settings.TRANSFER), sandbox.resources().diskMiB() << 20);
  }

  private static CubbyException inUse() {
    return new CubbyException(
        ErrorCode.CONFLICT,
        "Another upload is using this link.",
        "If that one fails, try again. Otherwise ask for a new link.");
  }

  private static CubbyException ended() {
    return new CubbyException(
        ErrorCode.ENDED, "The sandbox that this link leads to has ended.", "Ask for a new link.");
  }
}

package dev.cubby.server.e2b;

import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.call.Relay;
import dev.cubby.core.file.Watches;
import dev.cubby.core.path.FolderWatch;
import dev.cubby.core.path.PathChange;
import dev.cubby.core.path.PathDetails;
import dev.cubby.sdk.FileEntry;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The service {@code filesystem.Filesystem}: all about files but their content. */
final class FilesystemRpc {
  private static final String SERVICE = "filesystem.Filesystem/";
  private static final Map<String, Object> EMPTY = Map.of();

  /** What all its calls send, each its own part. */
  private record Request(
      @Nullable String path,
      @Nullable Integer depth,
      @Nullable String source,
      @Nullable String destination,
      @Nullable Boolean recursive,
      @Nullable Boolean includeEntry,
      @Nullable String watcherId) {
    String where() {
      return requireNonNullElse(path, "");
    }

    String watcher() {
      return requireNonNullElse(watcherId, "");
    }

    FolderWatch.Options options() {
      return new FolderWatch.Options(
          requireNonNullElse(recursive, false), requireNonNullElse(includeEntry, false));
    }
  }

  /** Of a link, the type and mode are those of what it leads to. */
  private record Entry(
      String name,
      String type,
      String path,
      long size,
      int mode,
      String permissions,
      String owner,
      String group,
      Instant modifiedTime,
      @Nullable String symlinkTarget,
      boolean isSymlink,
      Map<String, String> metadata) {}

  private record Event(String name, String type, @Nullable Entry entry) {}

  private FilesystemRpc() {}

  static List<Route<SandboxCall>> of(Watches watches) {
    return List.of(
        unary("Stat", (call, request) -> one(call.files().describe(request.where()))),
        unary(
            "ListDir",
            (call, request) ->
                Map.of(
                    "entries",
                    call
                        .files()
                        .list(request.where(), Math.max(1, requireNonNullElse(request.depth(), 1)))
                        .stream()
                        .map(FilesystemRpc::entry)
                        .toList())),
        unary(
            "MakeDir",
            (call, request) ->
                one(
                    call.files()
                        .makeFolder(request.where())
                        .orElseThrow(() ->
                            new Refusal(409, "already_exists", "The folder is there already.")))),
        unary(
            "Move",
            (call, request) ->
                one(
                    call.files()
                        .move(
                            requireNonNullElse(request.source(), ""),
                            requireNonNullElse(request.destination(), "")))),
        unary(
            "Remove",
            (call, request) -> {
              var _ = call.files().remove(request.where());
              return EMPTY;
            }),
        Rpc.streaming(
            SERVICE + "WatchDir",
            Request.class,
            (call, request, responses) -> watch(watches, call, request, responses)),
        unary(
            "CreateWatcher",
            (call, request) ->
                Map.of(
                    "watcherId", watches.create(call.files(), request.where(), request.options()))),
        unary(
            "GetWatcherEvents",
            (call, request) ->
                Map.of(
                    "events",
                    watches
                        .poll(call.access().caller(), call.access().reference(), request.watcher())
                        .stream()
                        .map(FilesystemRpc::event)
                        .toList())),
        unary(
            "RemoveWatcher",
            (call, request) -> {
              watches.remove(call.access().caller(), call.access().reference(), request.watcher());
              return EMPTY;
            }));
  }

  private static Route<SandboxCall> unary(String method, Rpc.Unary<Request> handler) {
    return Rpc.unary(SERVICE + method, Request.class, handler);
  }

  private static void watch(
      Watches watches, SandboxCall call, Request request, Rpc.Responses responses)
      throws IOException {
    Duration timeout = Rpc.timeout(call);
    long began = System.nanoTime();
    try (FolderWatch watch = watches.open(call.files(), request.where(), request.options());
        Relay<PathChange> changes = new Relay<>(watch::next)) {
      responses.send(Map.of("start", EMPTY));
      call.whileOpen(() -> {
        if (timeout != null && System.nanoTime() - began > timeout.toNanos()) {
          throw Rpc.deadlineExceeded();
        }
        Optional<PathChange> change = changes.next(Rpc.HEARTBEAT);
        responses.send(
            change.isPresent()
                ? Map.of("filesystem", event(change.get()))
                : Map.of("keepalive", EMPTY));
        return true;
      });
    }
  }

  private static Map<String, Entry> one(PathDetails details) {
    return Map.of("entry", entry(details));
  }

  private static Event event(PathChange change) {
    return new Event(
        change.name(),
        "EVENT_TYPE_"
            + (change.kind() == PathChange.Kind.ATTRIBUTES ? "CHMOD" : change.kind().name()),
        change.details() == null ? null : entry(change.details()));
  }

  private static Entry entry(PathDetails details) {
    PathDetails.Target target = details.target();
    String type =
        switch (target == null ? details.type() : target.type()) {
          case DIRECTORY -> "DIRECTORY";
          case SYMLINK -> "SYMLINK";
          case FILE -> "FILE";
          case OTHER -> "UNSPECIFIED";
        };
    return new Entry(
        FileRoutes.name(details.path()),
        "FILE_TYPE_" + type,
        details.path(),
        details.size(),
        (target == null ? details.mode() : target.mode()) & 0777,
        permissions(details),
        details.owner(),
        details.group(),
        details.modifiedAt(),
        target == null ? null : target.path(),
        target != null,
        details.metadata());
  }

  /** As E2B has them, with L for a link. */
  private static String permissions(PathDetails details) {
    StringBuilder text =
        new StringBuilder(
            details.target() != null
                ? "L"
                : details.type() == FileEntry.Type.DIRECTORY ? "d" : "-");
    for (int bit = 8; bit >= 0; bit--) {
      text.append((details.mode() >> bit & 1) == 0 ? '-' : "xwr".charAt(bit % 3));
    }
    return text.toString();
  }
}

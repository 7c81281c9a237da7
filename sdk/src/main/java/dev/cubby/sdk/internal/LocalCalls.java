package dev.cubby.sdk.internal;

import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The tools that the server describes and the stdio adapter carries out. */
public final class LocalCalls {
  public static final String SYNC = "sandbox_sync";
  public static final String PULL = "sandbox_pull";

  /** The adapter's requests have this header. */
  public static final String ADAPTER_HEADER = "X-Cubby-Adapter";

  /** The method by which it says that its conversation goes on, or with {@code last} has ended. */
  public static final String HEARTBEAT = "cubby/heartbeat";

  static final String EXCLUDE =
      "Paths to leave out, as in .gitignore but with no !: *.log, /docs, src/**/big.";

  private LocalCalls() {}

  public record Sync(
      @Doc("The sandbox's id or name.") String id,
      @Doc("A folder on the person's computer: absolute, or relative to where the adapter runs.")
          String localPath,
      @Doc("The folder in the sandbox that gets its contents: absolute, or relative to /workspace.")
          String dest,
      @Doc(EXCLUDE) @Nullable List<String> exclude,
      @Doc("Also send what is skipped by default, which may hold secrets. Never .git.")
          @Nullable Boolean includeIgnored,
      @Doc("Delete files in dest that are not in localPath, unless they are ignored or excluded.")
          @Nullable Boolean prune,
      @Doc("Change nothing; only say what would happen.") @Nullable Boolean dryRun,
      @Doc("Refuse to send more than this many megabytes (default 100).") @Nullable Double maxMB) {}

  public record Pull(
      @Doc("The sandbox's id or name.") String id,
      @Doc("A folder or file in the sandbox: absolute, or relative to /workspace.") String path,
      @Doc(
              "Where it goes on the person's computer: absolute, or relative to where the adapter"
                  + " runs.")
          String localPath,
      @Doc(EXCLUDE) @Nullable List<String> exclude,
      @Doc(
              "Also replace files that were changed on both sides, keeping a backup. Ask the person"
                  + " first.")
          @Nullable Boolean overwrite,
      @Doc("Change nothing; only say what would happen.") @Nullable Boolean dryRun) {}

  /** Some of the paths of one kind. */
  public record Names(int count, @Doc("The first 50.") List<String> paths) {
    private static final int SHOWN = 50;

    public static Names of(Collection<String> all) {
      return new Names(all.size(), all.stream().sorted().limit(SHOWN).toList());
    }
  }

  public record Synced(
      String dest,
      boolean dryRun,
      Names sent,
      long bytes,
      int unchanged,
      @Doc("Those of sent of which the sandbox had a version of its own.") Names replaced,
      Names deleted,
      @Doc("If it replaced or deleted the sandbox's own work: a rewind to this brings that back.")
          @Nullable String checkpoint,
      @Doc("Each with its reason.") Names skipped,
      @Nullable String notice) {}

  public record Pulled(
      String localPath,
      boolean dryRun,
      Names written,
      long bytes,
      int unchanged,
      @Doc("Changed on both sides.") Names conflicts,
      @Doc("Changed or deleted only locally, and left so.") Names keptLocal,
      @Doc("A pull deletes nothing, so these are still here.") Names deletedInSandbox,
      @Doc("Each with its reason.") Names skipped,
      @Doc("The folder with the local versions that were replaced; kept for 30 days.")
          @Nullable String backup) {}
}

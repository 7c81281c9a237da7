package dev.cubby.core.build;

import dev.cubby.core.blob.Blobs;
import dev.cubby.core.call.Context;
import dev.cubby.core.id.BlobId;
import dev.cubby.core.project.Caller;
import dev.cubby.core.settings.Settings;
import dev.cubby.core.store.Store;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.BuildCache;
import dev.cubby.sdk.Removal;
import dev.cubby.sdk.Scope;

/** Keeps each project's cached builds within their limit. */
public final class Cache {
  private final Context context;
  private final Store store;
  private final Blobs blobs;

  Cache(Context context, Blobs blobs) {
    this.context = context;
    this.store = context.store();
    this.blobs = blobs;
  }

  public BuildCache usage(Caller caller) {
    return store.read(db -> BuildTable.usage(db, caller.project(), limitBytes()));
  }

  /** Forgets the project's cached builds. One that is still running is cached when it ends. */
  public Removal clear(Caller caller, boolean dryRun) {
    caller.require(Scope.WRITE);
    String wouldLose = null;
    if (dryRun) {
      BuildCache usage = usage(caller);
      wouldLose =
          "The outputs of %s (%s). No sandbox's files would change."
              .formatted(Texts.count(usage.builds(), "cached build"), Texts.bytes(usage.bytes()));
    } else {
      store.change(db -> BuildTable.dropAll(db, caller.project()));
      deleteDropped();
    }
    return new Removal("build-cache", dryRun, wouldLose);
  }

  /** Deletes what lost builds have left, and follows a limit that was lowered. */
  public void collect() {
    store.change(db -> {
      BuildTable.dropLost(db);
      BuildTable.dropSurplus(db, limitBytes());
    });
    deleteDropped();
  }

  long limitBytes() {
    return context.settings().get(Settings.BUILD_CACHE_BYTES);
  }

  void drop(BlobId blob) {
    store.change(db -> BuildTable.drop(db, blob));
    deleteDropped();
  }

  void deleteDropped() {
    for (BlobId blob : store.read(BuildTable::dropped)) {
      blobs.delete(blob);
      store.change(db -> BuildTable.forget(db, blob));
    }
  }
}

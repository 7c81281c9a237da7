package dev.cubby.core.preview;

import dev.cubby.core.call.Context;
import dev.cubby.core.id.Ids;
import dev.cubby.sdk.SceneResult;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * A previewed page whose script is connected. Nothing that it does is activity, or wakes its
 * sandbox.
 */
public final class OpenPage implements AutoCloseable {
  private final Context context;
  private final Doors doors;
  private final Room room;
  private final Preview preview;
  private final String id = Ids.random("pag");
  private final Set<String> unanswered = ConcurrentHashMap.newKeySet();
  private final AtomicBoolean closed = new AtomicBoolean();

  /** JavaScript for the page to run. */
  public record Scene(String id, String js) {}

  OpenPage(Context context, Doors doors, Room room, Preview preview) {
    this.doors = doors;
    this.context = context;
    this.room = room;
    this.preview = preview;
  }

  String id() {
    return id;
  }

  /** False once it is closed, or its key no longer works. */
  public boolean isWanted() {
    return !closed.get() && doors.stillAdmits(preview);
  }

  /**
   * Waits for scenes, and gives each once. Empty after {@code patience}, or once it is no longer
   * wanted.
   */
  public List<Scene> awaitScenes(Duration patience) {
    boolean any =
        context
            .hints()
            .await(
                id,
                patience,
                () -> !isWanted() || context.store().read(db -> PageTable.hasUnsent(db, id)),
                found -> found);
    List<Scene> scenes =
        any && isWanted() ? context.store().write(db -> PageTable.takeUnsent(db, id)) : List.of();
    scenes.forEach(scene -> unanswered.add(scene.id()));
    return scenes;
  }

  /** Says that the browser still answers. */
  public void markSeen() {
    context.store().change(db -> PageTable.markSeen(db, id, context.now()));
  }

  public void answer(String scene, SceneResult result) {
    if (unanswered.remove(scene)) {
      context.store().change(db -> PageTable.setResult(db, id, scene, result));
      context.hints().changed(preview.service().sandbox());
    }
  }

  @Override
  public void close() {
    if (!closed.getAndSet(true)) {
      room.giveBack(preview.service().sandbox());
      context.store().change(db -> PageTable.close(db, id));
      context.hints().changed(id);
      context.hints().changed(preview.service().sandbox());
    }
  }
}

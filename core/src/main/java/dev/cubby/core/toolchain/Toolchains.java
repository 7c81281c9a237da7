package dev.cubby.core.toolchain;

import dev.cubby.core.call.Context;
import dev.cubby.core.id.ProjectId;
import dev.cubby.core.image.ProjectImages;
import dev.cubby.core.project.Caller;
import dev.cubby.core.runtime.Image;
import dev.cubby.core.sandbox.ImageSource;
import dev.cubby.core.store.Store;
import dev.cubby.core.toolchain.ToolchainTable.Built;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Toolchain;
import dev.cubby.sdk.ToolchainList;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Adds toolchains to a project's images. Each recipe runs on top of those before it, since layers
 * made side by side would each bring their own package database. Nothing is shared between
 * projects, since a project's agents can reach the sandbox in which a recipe runs.
 */
public final class Toolchains implements ImageSource {
  private final Context context;
  private final Store store;
  private final ProjectImages images;
  private final Path folder;
  private final Supplier<Workshop> workshop;

  /** The workshop comes later, since the sandboxes in which it works need this object first. */
  public Toolchains(
      Context context, ProjectImages images, Path folder, Supplier<Workshop> workshop) {
    this.context = context;
    this.store = context.store();
    this.images = images;
    this.folder = folder;
    this.workshop = workshop;
  }

  @Override
  public Optional<Image> atHand(ProjectId project, Wish wish) {
    if (wish.toolchains().isEmpty()) {
      return images.atHand(project, wish.name());
    }
    List<Recipe> recipes = recipes(wish);
    return images
        .atHand(project, wish.name())
        .map(base -> nearest(project, base, recipes))
        .filter(built -> missing(built, recipes).isEmpty())
        .map(Built::image);
  }

  @Override
  public Image obtain(ProjectId project, Wish wish, Consumer<String> progress) {
    Image base = images.obtain(project, wish.name(), progress);
    while (!wish.toolchains().isEmpty()) {
      List<Recipe> recipes = recipes(wish); // Afresh: what an edit has superseded is collected.
      Built built = nearest(project, base, recipes);
      Optional<Recipe> next = missing(built, recipes);
      if (next.isEmpty()) {
        return built.image();
      }
      attempts()
          .await(project, built.blend().plus(next.get()), built.image(), next.get(), progress);
    }
    return base;
  }

  public ToolchainList list(Caller caller) {
    Recipes recipes = new Recipes(folder);
    List<Built> built = store.read(db -> ToolchainTable.of(db, caller.project()));
    return new ToolchainList(
        recipes.names().stream().map(name -> describe(recipes, name, built)).toList());
  }

  /** Ends the builds that this server had begun before it was restarted. */
  public void recover() {
    attempts().recover();
  }

  /** Stops lost builders, and lets go of the images whose base or recipes have changed. */
  public void collect() {
    attempts().sweep();
    List<Built> all = store.read(ToolchainTable::all);
    if (!all.isEmpty()) {
      Recipes recipes = new Recipes(folder);
      all.stream()
          .filter(built -> hasOldBase(built) || hasOldRecipe(built, recipes))
          .forEach(built -> store.change(db -> ToolchainTable.delete(db, built)));
    }
  }

  private Attempts attempts() {
    return new Attempts(context, workshop.get());
  }

  private List<Recipe> recipes(Wish wish) {
    return wish.toolchains().stream().map(new Recipes(folder)::read).toList();
  }

  /** The image with the most of the recipes and no others; at least the base itself. */
  private Built nearest(ProjectId project, Image base, List<Recipe> recipes) {
    Blend wanted = Blend.of(base, recipes);
    return store.read(db -> ToolchainTable.of(db, project)).stream()
        .filter(built -> built.blend().isPartOf(wanted))
        .max(Comparator.comparingInt(built -> built.blend().recipes().size()))
        .map(built -> named(built, base))
        .orElseGet(() -> new Built(project, Blend.of(base, List.of()), base));
  }

  /** One base may have several names. */
  private static Built named(Built built, Image base) {
    Blend blend = new Blend(base.name(), base.digest(), built.blend().recipes());
    Image image = built.image();
    return new Built(
        built.project(),
        blend,
        new Image(blend.name(), image.digest(), image.env(), image.user(), image.directory()));
  }

  private static Optional<Recipe> missing(Built built, List<Recipe> recipes) {
    return recipes.stream()
        .filter(recipe -> !built.blend().recipes().containsKey(recipe.name()))
        .findFirst();
  }

  private static Toolchain describe(Recipes recipes, String name, List<Built> built) {
    try {
      Recipe recipe = recipes.read(name);
      List<String> holders =
          built.stream()
              .map(Built::blend)
              .filter(blend -> recipe.digest().equals(blend.recipes().get(name)))
              .map(Blend::name)
              .distinct()
              .sorted()
              .toList();
      return new Toolchain(
          name, recipe.description().orElse(null), recipes.isBuiltIn(name), holders, null);
    } catch (CubbyException e) {
      return new Toolchain(
          name, null, false, List.of(), e.problem().message() + " " + e.problem().next());
    }
  }

  private boolean hasOldBase(Built built) {
    try {
      return images
          .atHand(built.project(), built.blend().baseName())
          .filter(base -> base.digest().equals(built.blend().baseDigest()))
          .isEmpty();
    } catch (CubbyException e) {
      return e.code() != ErrorCode.UNAVAILABLE && e.code() != ErrorCode.INTERNAL;
    }
  }

  private static boolean hasOldRecipe(Built built, Recipes recipes) {
    try {
      for (Map.Entry<String, String> used : built.blend().recipes().entrySet()) {
        if (!recipes.names().contains(used.getKey())
            || !recipes.read(used.getKey()).digest().equals(used.getValue())) {
          return true;
        }
      }
      return false;
    } catch (CubbyException unreadable) {
      return false; // It may be the same once the owner has mended it.
    }
  }
}

package dev.cubby.core.image;

import dev.cubby.core.call.Context;
import dev.cubby.core.egress.Outbound;
import dev.cubby.core.id.ImageDigest;
import dev.cubby.core.id.ProjectId;
import dev.cubby.core.oci.Reference;
import dev.cubby.core.project.Caller;
import dev.cubby.core.registry.Registries;
import dev.cubby.core.runtime.Image;
import dev.cubby.core.runtime.Images;
import dev.cubby.core.runtime.Machine;
import dev.cubby.core.runtime.StoredImage;
import dev.cubby.core.store.Store;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.ImageInfo;
import dev.cubby.sdk.ImageList;
import dev.cubby.sdk.Removal;
import dev.cubby.sdk.Scope;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The images that a project can start sandboxes from. */
public final class ProjectImages {
  private final Store store;
  private final Images images;
  private final Library library;
  private final Registries registries;
  private final Pulls pulls;
  private final Loader loader;

  public ProjectImages(Context context, Machine machine, ImageHost host) {
    store = context.store();
    images = machine.images();
    library = new Library(context, images);
    registries =
        new Registries(
            context.settings(),
            new Outbound(context.settings(), host.mirrors()),
            host.authorities());
    pulls = new Pulls(context, host, library, registries);
    loader = new Loader(context, host, library);
  }

  /**
   * Answers quickly: empty if the image must first be pulled or built. Throws if that cannot
   * succeed.
   */
  public Optional<Image> atHand(ProjectId project, String name) {
    Optional<Image> builtIn = library.builtIn(name);
    if (builtIn.isPresent() || library.comesWithCubby(name)) {
      return builtIn;
    }
    try {
      Reference reference = Reference.of(name);
      Optional<Image> named = store.read(db -> ImageTable.find(db, project, reference.toString()));
      if (named.isEmpty()) {
        registries.check(reference);
      }
      return named;
    } catch (CubbyException e) {
      throw withSuggestion(project, name, e);
    }
  }

  /** Pulls or builds the image unless it is at hand. Many may ask for the same at once. */
  public Image obtain(ProjectId project, String name, Consumer<String> progress) {
    library.absent(name).ifPresent(image -> library.awaitBuilt(image, progress));
    Optional<Image> here = atHand(project, name);
    if (here.isPresent()) {
      return here.get();
    }
    try {
      pulls.complete(project, Reference.of(name), progress);
    } catch (CubbyException e) {
      throw withSuggestion(project, name, e);
    }
    return atHand(project, name).orElseThrow(() -> unknown(project, name));
  }

  public boolean comesWithCubby(String name) {
    return library.comesWithCubby(name);
  }

  public Pulls pulls() {
    return pulls;
  }

  public ImageList list(Caller caller) {
    List<StoredImage> stored = images.stored();
    List<ImageInfo> all = new ArrayList<>();
    for (Image image : images.list()) {
      stored.stream()
          .filter(kept -> kept.digest().equals(image.digest()))
          .forEach(
              kept -> all.add(ImageTable.info(image, true, null, kept.bytes(), kept.addedAt())));
    }
    all.addAll(store.read(db -> ImageTable.list(db, caller.project())));
    return listOf(all);
  }

  /** Loads what {@code docker save} wrote, or an OCI archive, and lists what it held. */
  public ImageList load(
      Caller caller, InputStream archive, @Nullable String name, long announcedBytes)
      throws IOException {
    caller.require(Scope.WRITE);
    return listOf(
        loader.load(
            caller.project(), archive, name == null ? null : Reference.of(name), announcedBytes));
  }

  /** Takes a name away. The files go once nothing refers to them. */
  public Removal delete(Caller caller, String typed, boolean dryRun) {
    caller.require(Scope.WRITE);
    ProjectId project = caller.project();
    if (library.comesWithCubby(typed.strip())) {
      throw Library.builtInName(typed.strip(), "Remove only images that were pulled or loaded.");
    }
    String name = Reference.of(typed).toString();
    Image image =
        store
            .read(db -> ImageTable.find(db, project, name))
            .orElseThrow(() -> unknown(project, typed));
    if (!dryRun) {
      store.change(db -> ImageTable.delete(db, project, name));
      return new Removal(name, false, null);
    }
    boolean needed = store.read(db -> ImageTable.countReferences(db, project, image.digest())) > 1;
    return new Removal(
        name,
        true,
        needed
            ? "The name %s. Its files stay while other names, sandboxes, snapshots, workspaces or toolchains need them."
                .formatted(name)
            : "The image %s and its files. It would have to be pulled or loaded again."
                .formatted(name));
  }

  /**
   * The size of each image that the project refers to in any way. Those that come with Cubby are
   * left out.
   */
  public Map<ImageDigest, Long> usedBytes(ProjectId project) {
    Set<ImageDigest> own = new HashSet<>(store.read(db -> ImageTable.referenced(db, project)));
    images.list().forEach(image -> own.remove(image.digest()));
    return images.stored().stream()
        .filter(image -> own.contains(image.digest()))
        .collect(Collectors.toMap(StoredImage::digest, StoredImage::bytes));
  }

  private ImageList listOf(List<ImageInfo> listed) {
    return new ImageList(listed, registries.standard().orElse(null));
  }

  private CubbyException unknown(ProjectId project, String typed) {
    return withSuggestion(
        project,
        typed,
        CubbyException.notFound(
            "There is no image \"%s\" in this project.".formatted(Texts.abbreviate(typed, 100)),
            "cubby image ls lists them all."));
  }

  /** A mistyped name looks just like one that must be pulled, until the pull fails. */
  private CubbyException withSuggestion(ProjectId project, String typed, CubbyException failure) {
    if (failure.code() == ErrorCode.NO_CAPACITY || failure.code() == ErrorCode.TOO_LARGE) {
      return failure;
    }
    List<String> names =
        Stream.concat(
                images.list().stream().map(Image::name),
                store.read(db -> ImageTable.list(db, project)).stream().map(ImageInfo::name))
            .toList();
    return new CubbyException(
        failure.code(),
        failure.problem().message(),
        Suggestions.next(typed, names, failure.next()),
        failure);
  }
}

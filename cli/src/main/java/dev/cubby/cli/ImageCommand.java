package dev.cubby.cli;

import dev.cubby.core.oci.Reference;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.ImageClient;
import dev.cubby.sdk.ImageInfo;
import dev.cubby.sdk.ImageList;
import dev.cubby.sdk.ImagePull;
import dev.cubby.sdk.ImagePullRequest;
import dev.cubby.sdk.RegistryLogin;
import dev.cubby.sdk.Removal;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "image",
    description = "Pull, load, list and remove images.",
    synopsisSubcommandLabel = "COMMAND",
    subcommands = {
      ImageCommand.PullImage.class,
      ImageCommand.Load.class,
      ImageCommand.ListImages.class,
      ImageCommand.Remove.class
    },
    footerHeading = "%nExamples:%n",
    footer = {"  cubby image pull python:3.13", "  cubby image ls"})
final class ImageCommand {
  private ImageCommand() {}

  @Command(
      name = "pull",
      description = {
        "Pull an image from a registry, and print its name.",
        "It uses your login from docker login, if you have one for that registry."
      },
      footer = {"  cubby image pull python:3.13", "  cubby image pull ghcr.io/owner/app:v1"})
  static final class PullImage extends ClientCommand {
    private static final Duration REPORT_EVERY = Duration.ofSeconds(2);

    @Parameters(paramLabel = "IMAGE", description = "Its name, as Docker writes it.")
    String name = "";

    @Mixin Output output = new Output();

    @Override
    int run(CubbyClient cubby) throws IOException {
      ImageClient images = cubby.images();
      ImagePull pull =
          images.pull(new ImagePullRequest(name, login(images), (double) REPORT_EVERY.toSeconds()));
      String shown = "";
      while (pull.image() == null) {
        String progress = progress(pull);
        if (!progress.equals(shown)) {
          Output.remark(progress);
        }
        shown = progress;
        pull = images.await(pull.id(), REPORT_EVERY);
      }
      ImageInfo image = pull.image();
      output.print(image, () -> Printable.line(image.name()));
      return 0;
    }

    /** A short name may lead to a mirror, which must not get the login for Docker Hub. */
    private @Nullable RegistryLogin login(ImageClient images) {
      String named = Reference.of(name).registry();
      return Optional.ofNullable(
              named.equals(Reference.HUB) ? images.list().defaultRegistry() : named)
          .flatMap(DockerLogins.ofUser()::find)
          .orElse(null);
    }

    private static String progress(ImagePull pull) {
      Long total = pull.totalBytes();
      return total == null
          ? "Looking for %s.".formatted(pull.name())
          : "Pulling %s: %s of %s."
              .formatted(pull.name(), Texts.bytes(pull.doneBytes()), Texts.bytes(total));
    }
  }

  @Command(
      name = "load",
      description = "Load what docker save wrote, or an OCI archive, and print the images' names.",
      footer = {
        "  docker save app:v1 | cubby image load -",
        "  cubby image load app.tar.gz --name app:v2"
      })
  static final class Load extends ClientCommand {
    @Parameters(
        paramLabel = "FILE",
        description = "The archive, plain, gzip or zstd; - for standard input.")
    String file = "";

    @Option(
        names = "--name",
        paramLabel = "IMAGE",
        description = "For an archive of one image: its name, in place of those in the archive.")
    @Nullable String name;

    @Mixin Output output = new Output();

    @Override
    int run(CubbyClient cubby) throws IOException {
      List<ImageInfo> loaded =
          ArchiveFile.send(file, archive -> cubby.images().load(archive, name));
      output.print(
          new ImageList(loaded, null),
          () ->
              loaded.stream()
                  .map(image -> Printable.line(image.name()))
                  .collect(Collectors.joining("\n")));
      return 0;
    }
  }

  @Command(
      name = "ls",
      description = "List the images that sandboxes can start from.",
      footer = "  cubby image ls --json")
  static final class ListImages extends ClientCommand {
    @Mixin Output output = new Output();

    @Override
    int run(CubbyClient cubby) throws IOException {
      ImageList list = cubby.images().list();
      Table table = new Table().row("NAME", "DIGEST", "SIZE", "ADDED");
      for (ImageInfo image : list.images()) {
        table.row(
            image.name(),
            image.digest().replaceFirst("^sha256:(.{12}).*", "$1"),
            Texts.bytes(image.bytes()),
            image.builtIn() ? "built in" : image.createdAt());
      }
      output.print(list, table::toString);
      return 0;
    }
  }

  @Command(
      name = "rm",
      description = {
        "Remove an image's name.",
        "Its files go a few minutes after the last sandbox, snapshot or workspace that needs them."
      },
      footer = "  cubby image rm python:3.13 --dry-run")
  static final class Remove extends ClientCommand {
    @Parameters(paramLabel = "IMAGE", description = "Its name, from `cubby image ls`.")
    String name = "";

    @Option(names = "--dry-run", description = "Only say what would be lost.")
    boolean dryRun;

    @Mixin Output output = new Output();

    @Override
    int run(CubbyClient cubby) throws IOException {
      Removal removal = dryRun ? cubby.images().deleteDryRun(name) : cubby.images().delete(name);
      String outcome =
          dryRun ? " stays. Removing it would lose: " + removal.wouldLose() : " removed";
      output.print(removal, () -> Printable.line(removal.id() + outcome));
      return 0;
    }
  }
}

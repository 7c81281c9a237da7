package dev.cubby.cli;

import dev.cubby.cli.local.LocalFailures;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.Artifact;
import dev.cubby.sdk.ArtifactPage;
import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Removal;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.apache.commons.codec.digest.DigestUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "artifact",
    description = "List, download and delete what `cubby get` and agents have exported.",
    synopsisSubcommandLabel = "COMMAND",
    subcommands = {
      ArtifactCommand.ListArtifacts.class,
      ArtifactCommand.Link.class,
      ArtifactCommand.Fetch.class,
      ArtifactCommand.Remove.class
    },
    footerHeading = "%nExamples:%n",
    footer = {"  cubby artifact ls dev", "  cubby artifact download \"$id\" ~/Downloads"})
final class ArtifactCommand {
  private static final String ID = "An artifact's id, from `cubby artifact ls`.";

  private ArtifactCommand() {}

  @Command(
      name = "ls",
      description = "List artifacts, newest first.",
      footer = "  cubby artifact ls dev --json")
  static final class ListArtifacts extends ClientCommand {
    @Parameters(
        arity = "0..1",
        paramLabel = "SANDBOX",
        description = "Only those of this sandbox, which may have ended.")
    @Nullable String sandbox;

    @Mixin Output output = new Output();

    @Override
    int run(CubbyClient cubby) throws IOException {
      List<Artifact> all = new ArrayList<>();
      String cursor = null;
      do {
        ArtifactPage page = cubby.artifacts().list(sandbox, cursor);
        all.addAll(page.artifacts());
        cursor = page.cursor();
      } while (cursor != null);
      Table table = new Table().row("ID", "SANDBOX", "SIZE", "EXPIRES", "VERSION", "PATH");
      all.forEach(each ->
          table.row(
              each.id(),
              each.sandboxId(),
              Texts.bytes(each.size()),
              each.expiresAt(),
              each.version(),
              each.path()));
      output.print(new ArtifactPage(all, null), table::toString);
      return 0;
    }
  }

  @Command(
      name = "link",
      description = "Print a fresh link to an artifact. It needs no key, and works for an hour.",
      footer = "  cubby artifact link \"$id\"")
  static final class Link extends ClientCommand {
    @Parameters(paramLabel = "ID", description = ID)
    String id = "";

    @Mixin Output output = new Output();

    @Override
    int run(CubbyClient cubby) throws IOException {
      Artifact artifact = cubby.artifacts().get(id);
      output.print(artifact, () -> Printable.line(artifact.url()));
      return 0;
    }
  }

  @Command(
      name = "download",
      description = "Save an artifact on this computer, once its SHA-256 has been checked.",
      footer = {"  cubby artifact download \"$id\"", "  cubby artifact download \"$id\" fix.patch"})
  static final class Fetch extends ClientCommand {
    @Parameters(index = "0", paramLabel = "ID", description = ID)
    String id = "";

    @Parameters(
        index = "1",
        arity = "0..1",
        paramLabel = "PATH",
        description =
            "A file to write, or a folder in which it gets its own name and replaces nothing."
                + " Default: the current folder.")
    String target = ".";

    @Mixin Output output = new Output();

    @Override
    int run(CubbyClient cubby) throws IOException {
      Artifact artifact = cubby.artifacts().get(id);
      Path file;
      try {
        file = destination(artifact);
        save(cubby, artifact, file);
      } catch (IOException e) {
        throw LocalFailures.of("save " + artifact.name(), e);
      } catch (InvalidPathException e) {
        throw new CubbyException(
            ErrorCode.INVALID,
            "This computer cannot name the file " + e.getInput() + ".",
            "Give another name as PATH, or use a UTF-8 locale.",
            e);
      }
      output.print(
          new CopyCommand.Copied(file.toString(), artifact.size()),
          () -> Printable.line(file.toString()));
      return 0;
    }

    /** An agent chose the artifact's name, so that name alone must never overwrite a file. */
    private Path destination(Artifact artifact) {
      Path given = Path.of(target).toAbsolutePath();
      if (!Files.isDirectory(given) && !target.endsWith("/")) {
        return given;
      }
      Path file = given.resolve(artifact.name().replaceAll("[/\\\\:\\p{Cc}]", "_")).normalize();
      if (Files.exists(file, LinkOption.NOFOLLOW_LINKS)) {
        throw new CubbyException(
            ErrorCode.CONFLICT,
            "Nothing was saved: " + file + " exists.",
            "To replace it, give that as PATH.");
      }
      return file;
    }

    private static void save(CubbyClient cubby, Artifact artifact, Path file) throws IOException {
      MessageDigest digest = DigestUtils.getSha256Digest();
      try (Staging staging = new Staging(file);
          InputStream content = cubby.artifacts().open(artifact.id())) {
        Unpacker.createFile(staging.path(), 0666, new DigestInputStream(content, digest));
        if (!HexFormat.of().formatHex(digest.digest()).equals(artifact.sha256())) {
          throw new CubbyException(
              ErrorCode.UNAVAILABLE,
              "Nothing was saved: what arrived does not have the artifact's SHA-256.",
              "Try again. If it happens again, the server's copy is damaged.");
        }
        staging.commit();
      }
    }
  }

  @Command(
      name = "rm",
      description = "Delete artifacts, and so end their links.",
      footer = "  cubby artifact rm --dry-run \"$id\"")
  static final class Remove extends ClientCommand {
    @Parameters(arity = "1..*", paramLabel = "ID", description = ID)
    List<String> ids = new ArrayList<>();

    @Option(names = "--dry-run", description = "Only say what would be lost.")
    boolean dryRun;

    @Mixin Output output = new Output();

    /** As with rm, one that fails does not spare the others. */
    @Override
    int run(CubbyClient cubby) throws IOException {
      int exitCode = 0;
      for (String id : ids) {
        try {
          Removal removal =
              dryRun ? cubby.artifacts().deleteDryRun(id) : cubby.artifacts().delete(id);
          String outcome = dryRun ? " would lose: " + removal.wouldLose() : " deleted";
          output.print(removal, () -> Printable.line(removal.id() + outcome));
        } catch (CubbyException e) {
          FailureReport.print(e.problem(), output.json);
          exitCode = e.code().exitCode();
        }
      }
      return exitCode;
    }
  }
}

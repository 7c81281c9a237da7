package dev.cubby.cli;

import dev.cubby.cli.CopyCommand.Copied;
import dev.cubby.cli.CopyPath.Kind;
import dev.cubby.cli.local.Modes;
import dev.cubby.cli.local.ProducedStream;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.FileClient;
import dev.cubby.sdk.FileEntry;
import dev.cubby.sdk.Written;
import dev.cubby.sdk.internal.Json;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;

/** Copies from this computer into a sandbox. */
record Upload(FileClient files) {
  Copied copy(CopyPath source, CopyPath target, boolean oneOfSeveral) throws IOException {
    Path local = Path.of(source.path());
    BasicFileAttributes attributes = Files.readAttributes(local, BasicFileAttributes.class);
    Kind kind = attributes.isDirectory() ? Kind.FOLDER : Kind.FILE;
    String place = target.placeFor(source, kind, kindOf(target.path()), oneOfSeveral);
    Kind replaced = kindOf(place);
    if (replaced != Kind.MISSING && replaced != kind) {
      throw CubbyException.invalid(
          "Cannot replace the %s %s with the %s %s."
              .formatted(Json.name(replaced), place, Json.name(kind), source),
          "Remove it first, or choose another target.");
    }
    Written written;
    if (kind == Kind.FOLDER) {
      written = sendFolder(local.toRealPath(), place);
    } else {
      String mode =
          replaced == Kind.MISSING && attributes.isRegularFile()
              ? "%04o".formatted(Modes.of(local))
              : null;
      try (InputStream content = Files.newInputStream(local)) {
        written = files.write(place, content, mode);
      }
    }
    return new Copied(written.path(), written.size());
  }

  /** Packs while it sends. If packing fails, the request fails too, and never just ends. */
  private Written sendFolder(Path folder, String place) throws IOException {
    try (ProducedStream tar = new ProducedStream(target -> Packer.pack(folder, target))) {
      try {
        return files.writeArchive(place, tar);
      } catch (CubbyException e) {
        tar.throwIfFailed();
        throw e;
      }
    }
  }

  private Kind kindOf(String path) {
    try {
      return files.stat(path).type() == FileEntry.Type.DIRECTORY ? Kind.FOLDER : Kind.FILE;
    } catch (CubbyException e) {
      if (e.code() == ErrorCode.NOT_FOUND) {
        return Kind.MISSING;
      }
      throw e;
    }
  }
}

package dev.cubby.server.mcp;

import static dev.cubby.server.mcp.Tool.Hint.DESTRUCTIVE;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.cubby.core.file.Place;
import dev.cubby.core.file.SandboxFiles;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.FileContent;
import dev.cubby.sdk.FileListing;
import dev.cubby.sdk.Scope;
import dev.cubby.sdk.Written;
import dev.cubby.sdk.internal.Doc;
import dev.cubby.sdk.internal.Json;
import dev.cubby.server.wire.Shape;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The tool for a sandbox's files. */
final class FileTools {
  private FileTools() {}

  enum Action {
    READ,
    WRITE,
    EDIT,
    LIST
  }

  record Request(
      @Doc("What to do with path.") Action action,
      @Doc("In the sandbox: absolute, or relative to /workspace (or the image's own directory).")
          String path,
      @Doc(value = "write: the whole new content; may be empty.", verbatim = true)
          @Nullable String content,
      @Doc("read, write: how content is encoded. utf8 by default; base64 for a binary file.")
          FileContent.@Nullable Encoding encoding,
      @Doc(value = "edit: the text to replace, with its exact indentation.", verbatim = true)
          @Nullable String old,
      @Doc(value = "edit: what takes its place; empty to delete it.", verbatim = true)
          @JsonProperty("new")
          @Nullable String replacement,
      @Doc("read: bytes (not lines) to skip. list: entries to skip.") @Nullable Long offset,
      @Doc(
              "read: bytes to return (default 16,384, at most 262,144). list: entries to return"
                  + " (default 200, at most 2,000). Clients may cut a large result.")
          @Nullable Integer limit,
      @Doc("The account whose rights apply and who owns new files. Default: the image's.")
          @Nullable String user) {

    String needed(String parameter, @Nullable String value) {
      if (value == null) {
        throw CubbyException.invalid(
            "%s is missing, so nothing was changed.".formatted(parameter),
            "Pass %s with the action %s.".formatted(parameter, Json.name(action)));
      }
      return value;
    }
  }

  static Tool files(SandboxFiles files) {
    return new Tool(
        "sandbox_files",
        "Read or change files",
        """
        Read, write, edit or list files in a sandbox, never on the person's computer. Prefer it to \
        cat, echo and sed: nothing needs shell quoting. Actions:
        - read: one page of a file. While the result has nextOffset, pass that as offset for more.
        - write: create a file or replace all its content, atomically, making its folders. A \
        request may hold 8 MiB unless the owner changed that.
        - edit: replace old, which must occur exactly once, with new. The rest of the file, its \
        mode and its line endings stay as they are.
        - list: a folder's entries by name, each with type, size and mode; paged like read.
        Overwritten content cannot be brought back. To search, move or delete, use sandbox_exec.
        """,
        Set.of(DESTRUCTIVE),
        Scope.WRITE,
        Target.SHAPE.plus(Shape.of(Request.class)),
        List.of(FileContent.class, FileListing.class, Written.class),
        (caller, arguments) -> {
          Request request = arguments.as(Request.class);
          Place place = new Place(Target.of(arguments), request.path(), request.user());
          return switch (request.action()) {
            case READ ->
                files.read(caller, place, request.offset(), request.limit(), request.encoding());
            case WRITE ->
                files.write(
                    caller,
                    place,
                    request.needed("content", request.content()),
                    request.encoding());
            case EDIT ->
                files.edit(
                    caller,
                    place,
                    request.needed("old", request.old()),
                    request.needed("new", request.replacement()));
            case LIST -> files.list(caller, place, request.offset(), request.limit());
          };
        });
  }
}

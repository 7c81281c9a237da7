package dev.cubby.server.rest;

import dev.cubby.core.file.Place;
import dev.cubby.core.file.SandboxFiles;
import dev.cubby.sdk.EditRequest;
import dev.cubby.sdk.FileContent;
import dev.cubby.sdk.FileEntry;
import dev.cubby.sdk.FileListing;
import dev.cubby.sdk.Survey;
import dev.cubby.sdk.SurveyRequest;
import dev.cubby.sdk.Written;
import dev.cubby.sdk.internal.Doc;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The routes of a sandbox's files and folders. */
final class FileRoutes {
  private static final String FILES = " /v1/sandboxes/{id}/files";
  private static final String ARCHIVE = " /v1/sandboxes/{id}/archive";
  private static final String BYTES = "application/octet-stream";
  private static final String TAR = "application/x-tar";

  private FileRoutes() {}

  record Where(
      @Doc("Absolute, or relative to the directory in which commands start.") String path) {}

  record Who(
      @Doc("The account whose rights apply and who owns new files; the image's by default.")
          @Nullable String user) {}

  record Mode(
      @Doc("Permissions in octal. Default: those of the old file, or 0644.")
          @Nullable String mode) {}

  record Look(
      @Doc("Only look: wake nothing, renew no deadline, and wait for no other job.")
          @Nullable Boolean look) {}

  record Entries(
      @Doc("Entries to skip.") @Nullable Long offset,
      @Doc("Entries to return (default 200, at most 2,000).") @Nullable Integer limit) {}

  record Range(
      @Doc("Bytes to skip.") @Nullable Long offset,
      @Doc("Bytes to return (default 16,384, at most 262,144).") @Nullable Integer limit,
      @Doc("utf8 by default, which refuses a binary file.")
          FileContent.@Nullable Encoding encoding) {}

  static List<Route> of(SandboxFiles files) {
    return List.of(
        at(
                "GET" + FILES,
                "downloadFile",
                "Stream a file out. A failure half-way cuts the connection.")
            .streams(BYTES, (call, out) -> files.download(call.caller(), place(call), out)),
        at(
                "PUT" + FILES,
                "uploadFile",
                "Stream a file in, making its folders. The old file stays until the new one is"
                    + " whole.")
            .query(Mode.class)
            .body(BYTES)
            .returns(
                Written.class,
                call ->
                    call.exchange()
                        .receive(content ->
                            files.upload(
                                call.caller(),
                                place(call),
                                call.query(Mode.class).mode(),
                                content,
                                call.exchange().announcedBytes()))),
        at("GET" + FILES + "/stat", "statFile", "Describe a file or folder, following links.")
            .returns(FileEntry.class, call -> files.stat(call.caller(), place(call))),
        at(
                "GET" + FILES + "/list",
                "listFiles",
                "List a folder of up to 100,000 entries, in pages.")
            .query(Entries.class)
            .query(Look.class)
            .returns(
                FileListing.class,
                call -> {
                  Entries query = call.query(Entries.class);
                  return files.list(call.caller(), place(call), query.offset(), query.limit());
                }),
        at("GET" + FILES + "/page", "readFile", "Read part of a file as JSON.")
            .query(Range.class)
            .query(Look.class)
            .returns(
                FileContent.class,
                call -> {
                  Range query = call.query(Range.class);
                  return files.read(
                      call.caller(), place(call), query.offset(), query.limit(), query.encoding());
                }),
        Route.of(
                "POST" + FILES + "/survey",
                "surveyFiles",
                "List a folder at every depth, up to 100,000 entries.")
            .query(Who.class)
            .body(SurveyRequest.class)
            .returns(
                Survey.class,
                call -> {
                  SurveyRequest request = call.body(SurveyRequest.class);
                  return files.survey(call.caller(), place(call, request.path()), request);
                }),
        Route.of("POST" + FILES + "/edit", "editFile", "Replace one exact match in a file.")
            .query(Who.class)
            .body(EditRequest.class)
            .returns(
                Written.class,
                call -> {
                  EditRequest edit = call.body(EditRequest.class);
                  return files.edit(
                      call.caller(), place(call, edit.path()), edit.old(), edit.replacement());
                }),
        at("GET" + ARCHIVE, "downloadFolder", "Stream a folder's contents out as a tar archive.")
            .streams(TAR, (call, out) -> files.downloadTree(call.caller(), place(call), out)),
        at(
                "PUT" + ARCHIVE,
                "uploadFolder",
                "Unpack a tar archive into a folder, making it if missing.")
            .body(TAR)
            .returns(
                Written.class,
                call ->
                    call.exchange()
                        .receive(tar ->
                            files.uploadTree(
                                call.caller(),
                                place(call),
                                tar,
                                call.exchange().announcedBytes()))));
  }

  private static Route.Builder at(String line, String name, String summary) {
    return Route.of(line, name, summary).query(Where.class).query(Who.class);
  }

  private static Place place(Call call) {
    return place(call, call.query(Where.class).path());
  }

  private static Place place(Call call, String path) {
    boolean looking = Objects.equals(call.query(Look.class).look(), true);
    return new Place(
        call.sandbox(),
        path,
        call.query(Who.class).user(),
        looking ? Place.Clearance.LOOKING : Place.Clearance.NONE);
  }
}

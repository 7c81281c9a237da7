package dev.cubby.cli.sync;

import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.FileClient;
import dev.cubby.sdk.Survey;
import dev.cubby.sdk.SurveyRequest;
import dev.cubby.sdk.TreeEntry;
import java.io.IOException;
import java.io.InputStream;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A folder of a sandbox, as it was surveyed. */
final class Remote {
  final Survey survey;
  final Map<String, TreeEntry> entries;
  private final FileClient files;
  private final SurveyRequest request;
  private @Nullable Map<String, TreeEntry> digested;

  Remote(FileClient files, SurveyRequest request) {
    this.files = files;
    this.request = request;
    survey = files.survey(request);
    entries = byName(survey);
  }

  /** What a survey leaves out: .git, the excluded, and the heavy folders unless they are wanted. */
  static List<String> leftOut(Excludes excludes, boolean heavy) {
    return Stream.of(
            List.of("**/.git"),
            excludes.forSurvey(),
            heavy
                ? List.<String>of()
                : Selection.HEAVY.stream().map(name -> "**/" + name + "/").toList())
        .flatMap(List::stream)
        .toList();
  }

  /** Where size and time cannot tell, the sandbox's whole folder is read, once. */
  boolean hasContentOf(TreeEntry entry, LocalFile local) throws IOException {
    if (entry.type() != local.type() || entry.size() != local.size()) {
      return false;
    }
    if (entry.link() != null) {
      return entry.link().equals(local.link());
    }
    String digest = digestOf(entry);
    return digest != null && digest.equals(local.digest());
  }

  /** Whether it is as it last travelled, even if it has been written again. */
  boolean isAsMarked(TreeEntry entry, Baseline.@Nullable Mark mark) {
    return mark != null
        && (mark.isStill(entry)
            || (entry.size() == mark.size()
                && entry.permissionBits() == mark.remoteMode()
                && mark.digest().equals(digestOf(entry))));
  }

  InputStream open(TreeEntry entry) {
    return files.open(survey.path() + "/" + entry.name());
  }

  private @Nullable String digestOf(TreeEntry entry) {
    if (digested == null) {
      digested = digests();
    }
    return digested.getOrDefault(entry.name(), entry).sha256();
  }

  private Map<String, TreeEntry> digests() {
    try {
      return byName(
          files.survey(
              new SurveyRequest(request.path(), request.only(), request.excludeGlobs(), true)));
    } catch (CubbyException e) {
      if (e.code() == ErrorCode.UNAVAILABLE) {
        throw e;
      }
      return Map.of(); // Too much to read, or a file is being written: all count as different.
    }
  }

  private static Map<String, TreeEntry> byName(Survey survey) {
    Map<String, TreeEntry> entries = LinkedHashMap.newLinkedHashMap(survey.entries().size());
    survey.entries().forEach(entry -> entries.put(entry.name(), entry));
    return entries;
  }
}

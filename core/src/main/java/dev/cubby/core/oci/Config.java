package dev.cubby.core.oci;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.cubby.core.call.Variables;
import dev.cubby.core.id.ImageDigest;
import dev.cubby.core.text.Texts;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The parts of an image's configuration that Cubby reads or writes. */
record Config(
    @Nullable String os,
    @Nullable String architecture,
    @Nullable Execution config,
    @Nullable Root rootfs) {

  record Root(@Nullable String type, @JsonProperty("diff_ids") List<ImageDigest> plainDigests) {
    Root {
      plainDigests = Documents.listed(plainDigests);
    }
  }

  @JsonInclude(JsonInclude.Include.NON_EMPTY)
  record Execution(
      @JsonProperty("Env") List<String> env,
      @JsonProperty("User") String user,
      @JsonProperty("WorkingDir") String directory,
      @JsonProperty("Cmd") List<String> command,
      @JsonProperty("Labels") Map<String, String> labels) {
    Execution {
      env = Documents.listed(env);
      user = requireNonNullElse(user, "");
      directory = requireNonNullElse(directory, "");
      command = Documents.listed(command);
      labels = Documents.mapped(labels);
    }
  }

  Map<String, String> env() {
    Map<String, String> env = new HashMap<>();
    for (String line : execution().env()) {
      String[] parts = line.split("=", 2);
      if (parts.length == 2) {
        env.put(parts[0], parts[1]);
      }
    }
    return Variables.check(env);
  }

  String user() {
    return requireNonNullElse(Texts.label("The image's USER", execution().user(), 256), "");
  }

  String directory() {
    String directory = Texts.label("The image's WORKDIR", execution().directory(), 1024);
    return directory == null ? "" : directory.replaceFirst("^/?", "/");
  }

  Map<String, String> labels() {
    return execution().labels();
  }

  private Execution execution() {
    return requireNonNullElse(config, new Execution(List.of(), "", "", List.of(), Map.of()));
  }
}

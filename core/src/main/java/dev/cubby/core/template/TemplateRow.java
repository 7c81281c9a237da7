package dev.cubby.core.template;

import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.id.ProjectId;
import org.jspecify.annotations.Nullable;

/** A template as stored. A snapshot that was given no name has none. */
record TemplateRow(String id, ProjectId project, @Nullable String name) {
  /** What callers write to mean it. */
  String reference() {
    return requireNonNullElse(name, id);
  }
}

package dev.cubby.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a disk must hold. Each command and each write has a word of its own: a command appends it to
 * the file {@code ledger}, and a write makes a file of that name and content.
 *
 * @param certain the words whose calls were acknowledged
 */
record SoakFiles(Set<String> certain) {
  static final String READ = "cat ledger word-* 2>/dev/null; true";

  SoakFiles() {
    this(Set.of());
  }

  SoakFiles with(String word) {
    return new SoakFiles(
        Stream.concat(certain.stream(), Stream.of(word)).collect(Collectors.toUnmodifiableSet()));
  }

  /** A word in {@code doubtful} had a call whose answer was lost, and so may be there or not. */
  void check(String sandbox, String found, Set<String> doubtful) {
    assertThat(found.lines().toList()).as("what ran in %s", sandbox).doesNotHaveDuplicates();
    assertThat(found.lines().filter(word -> !doubtful.contains(word)))
        .as("the files of %s", sandbox)
        .containsExactlyInAnyOrderElementsOf(certain);
  }
}

package dev.cubby.core.guest;

import java.util.ArrayDeque;
import java.util.Deque;

/** Checks the entries of a tree: no name leaves its folder, lies below a link or comes twice. */
final class TreeOrder {
  /** A folder whose entries are still coming. They come sorted, so the last name is enough. */
  private static final class OpenFolder {
    final String prefix;
    String lastName = "";

    OpenFolder(String prefix) {
      this.prefix = prefix;
    }
  }

  private final Deque<OpenFolder> folders = new ArrayDeque<>();

  TreeOrder() {
    folders.push(new OpenFolder(""));
  }

  /** The entry's name must have one character to a byte, since the guest sorts by bytes. */
  void check(Entry entry) {
    while (!entry.name().startsWith(folders.element().prefix)) {
      folders.pop();
    }
    OpenFolder folder = folders.element();
    String name = entry.name().substring(folder.prefix.length());
    Failures.require(
        Entry.isPlainName(name) && name.compareTo(folder.lastName) > 0,
        "a name in the folder was unsafe or out of order");
    folder.lastName = name;
    if (entry.kind() == Entry.FOLDER) {
      folders.push(new OpenFolder(entry.name() + "/"));
    }
  }
}

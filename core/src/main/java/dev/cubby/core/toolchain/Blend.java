package dev.cubby.core.toolchain;

import dev.cubby.core.id.ImageDigest;
import dev.cubby.core.runtime.Image;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.commons.codec.digest.DigestUtils;

/**
 * A base image with a set of recipes, in whatever order they were run.
 *
 * @param recipes the digest of each, by its name
 */
record Blend(String baseName, ImageDigest baseDigest, SortedMap<String, String> recipes) {
  static Blend of(Image base, List<Recipe> recipes) {
    SortedMap<String, String> digests = new TreeMap<>();
    recipes.forEach(recipe -> digests.put(recipe.name(), recipe.digest()));
    return new Blend(base.name(), base.digest(), digests);
  }

  Blend plus(Recipe recipe) {
    SortedMap<String, String> more = new TreeMap<>(recipes);
    more.put(recipe.name(), recipe.digest());
    return new Blend(baseName, baseDigest, more);
  }

  boolean isPartOf(Blend whole) {
    return baseDigest.equals(whole.baseDigest)
        && whole.recipes.entrySet().containsAll(recipes.entrySet());
  }

  String key() {
    return DigestUtils.sha256Hex(baseDigest + " " + recipes);
  }

  /** Such as {@code slim+go+java}. */
  String name() {
    return baseName + "+" + String.join("+", recipes.keySet());
  }
}

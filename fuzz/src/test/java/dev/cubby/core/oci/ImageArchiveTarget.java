package dev.cubby.core.oci;

import static java.io.OutputStream.nullOutputStream;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.fuzz.Bytes;
import dev.cubby.fuzz.Target;
import dev.cubby.fuzz.Tars;
import dev.cubby.sdk.CubbyException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.apache.commons.codec.digest.DigestUtils;

/**
 * An archive of images, or after a {@code #} an outline of one. A failure is a {@link
 * CubbyException}, an image's layers are as long as it says, and no file is left.
 */
public final class ImageArchiveTarget implements Target {
  private final Path folder = Files.createTempDirectory("spool");

  public ImageArchiveTarget() throws IOException {}

  @Override
  public List<byte[]> seeds() throws IOException {
    String layer = "layer";
    String config =
        json(
            "{'os':'linux','architecture':'%s','rootfs':{'diff_ids':['sha256:%s']},"
                + "'config':{'Env':['A=b'],'User':'u','WorkingDir':'w','Labels':{'a':'b'}}}",
            Platform.HERE.architecture(), DigestUtils.sha256Hex(layer));
    String saved =
        "0\tmanifest.json\t%s\n0\tc\t%s\n0\td/l\t%s\n2\te/l\t../d/l"
            .formatted(json("[{'Config':'c','RepoTags':['a:b'],'Layers':['e/l']}]"), config, layer);
    String manifest =
        json("{'schemaVersion':2,'config':{%s},'layers':[{%s}]}", at(config), at(layer));
    String index =
        json(
            "{'schemaVersion':2,'manifests':[{%s,'annotations':{'%s':'a:b'},"
                + "'platform':{'os':'linux','architecture':'%s','variant':''}}]}",
            at(manifest), Archive.SHORT_NAME, Platform.HERE.architecture());
    String indexed = "0\tindex.json\t" + index + blob(manifest) + blob(config) + blob(layer);
    byte[] plain = Tars.fromOutline(saved);
    byte[] extended = Tars.seeds().getLast();
    return List.of(
        Bytes.of("#" + saved),
        Bytes.of("#" + indexed),
        plain,
        Bytes.join(Arrays.copyOf(plain, plain.length - 1024), extended));
  }

  @Override
  public boolean run(byte[] input) throws IOException {
    byte[] tar =
        input[0] == '#' ? Tars.fromOutline(Bytes.text(input).substring(1)) : Tars.sealed(input);
    try (Spool spool = new Spool(new Spool.Room(folder, 1 << 20, 0))) {
      for (Archive.Item item : Archive.read(new ByteArrayInputStream(tar), spool)) {
        read(item.open());
      }
      return true;
    } catch (CubbyException _) {
      return false;
    } finally {
      assertThat(folder).isEmptyDirectory();
    }
  }

  private static void read(OciImage image) throws IOException {
    assertThat(image.blueprint(List.of()).directory()).matches("(?s)|/.*");
    try (InputStream layers = image.openLayers()) {
      assertThat(layers.transferTo(nullOutputStream())).isEqualTo(image.bytes());
    }
    try (InputStream plain = image.openPlain(0)) {
      plain.transferTo(nullOutputStream());
    }
  }

  @SuppressWarnings("AnnotateFormatMethod") // The annotation is no dependency of ours.
  private static String json(String form, Object... values) {
    return form.formatted(values).replace('\'', '"');
  }

  private static String at(String blob) {
    return "'digest':'sha256:%s','size':%d".formatted(DigestUtils.sha256Hex(blob), blob.length());
  }

  private static String blob(String content) {
    return "\n0\t" + Archive.BLOBS + DigestUtils.sha256Hex(content) + "\t" + content;
  }
}

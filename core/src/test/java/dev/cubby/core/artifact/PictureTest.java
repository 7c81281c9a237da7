package dev.cubby.core.artifact;

import static org.assertj.core.api.Assertions.assertThat;

import java.awt.image.BufferedImage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.Base64;
import java.util.Optional;
import java.util.Random;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PictureTest {
  @ParameterizedTest
  @ValueSource(strings = {"png", "jpeg", "gif"})
  void onlyAWholeImageOfASensibleSizeIsAPicture(String format) throws IOException {
    byte[] image = image(format, 300);

    assertThat(Picture.of(image)).map(Picture::type).contains("image/" + format);
    assertThat(Picture.of(image(format, 8001))).isEmpty();
    for (int length = 0; length < image.length - 4; length++) {
      assertThat(Picture.of(Arrays.copyOf(image, length))).as("%d bytes", length).isEmpty();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"png", "jpeg", "gif"})
  void noDamageMakesTheCheckItselfFail(String format) throws IOException {
    byte[] image = image(format, 3);
    Random random = new Random(1);
    for (int round = 0; round < 5000; round++) {
      byte[] damaged = image.clone();
      damaged[random.nextInt(image.length)] = (byte) random.nextInt();
      assertThat(Picture.of(damaged).map(Picture::type))
          .isIn(Optional.empty(), Optional.of("image/" + format));
    }
  }

  @Test
  void knowsWebp() {
    byte[] pixel = Base64.getDecoder().decode("UklGRhoAAABXRUJQVlA4TA0AAAAvAAAAEAcQERGIiP4HAA==");
    assertThat(Picture.of(pixel)).map(Picture::type).contains("image/webp");
    assertThat(Picture.of(Arrays.copyOf(pixel, pixel.length - 2))).isEmpty();
  }

  private static byte[] image(String format, int width) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    ImageIO.write(new BufferedImage(width, 2, BufferedImage.TYPE_INT_RGB), format, bytes);
    return bytes.toByteArray();
  }
}

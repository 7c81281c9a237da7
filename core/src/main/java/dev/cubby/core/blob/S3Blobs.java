package dev.cubby.core.blob;

import dev.cubby.core.id.BlobId;
import dev.cubby.core.settings.Settings;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.function.Supplier;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.io.output.CloseShieldOutputStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.http.urlconnection.UrlConnectionHttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.S3ClientBuilder;
import software.amazon.awssdk.services.s3.model.MultipartUpload;
import software.amazon.awssdk.services.s3.model.NoSuchKeyException;

/** Keeps each blob as an object in a bucket. */
public final class S3Blobs implements Blobs {
  private static final Logger LOG = LoggerFactory.getLogger(S3Blobs.class);

  private final S3Client s3;
  private final String bucket;
  private final String prefix;
  private final Drafts drafts;

  /** Sends nothing yet. {@code scratch} is a local folder of this server's own. */
  public S3Blobs(Path scratch, Settings settings) throws IOException {
    String[] place = settings.get(Settings.BLOBS_BUCKET).split("/", 2);
    this.bucket = place[0];
    this.prefix = place.length == 1 ? "" : place[1] + "/";
    this.drafts = new Drafts(scratch, settings);
    S3ClientBuilder builder =
        S3Client.builder()
            .httpClientBuilder(UrlConnectionHttpClient.builder())
            .region(Region.of(settings.get(Settings.BLOBS_REGION)))
            // Many servers that speak S3 know neither the newer checksums nor chunked signatures.
            .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
            .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED)
            .serviceConfiguration(service -> service.chunkedEncodingEnabled(false));
    settings
        .get(Settings.BLOBS_ENDPOINT)
        .ifPresent(endpoint -> builder.endpointOverride(endpoint).forcePathStyle(true));
    String keyId = settings.get(Settings.BLOBS_ACCESS_KEY);
    if (!keyId.isEmpty()) {
      AwsBasicCredentials key =
          AwsBasicCredentials.create(keyId, settings.get(Settings.BLOBS_SECRET_KEY));
      builder.credentialsProvider(() -> key);
    }
    this.s3 = builder.build();
  }

  @Override
  public Stored write(BlobId id, Content content) throws IOException {
    MessageDigest digest = DigestUtils.getSha256Digest();
    try (S3Upload upload = new S3Upload(s3, bucket, prefix + id, drafts)) {
      try (OutputStream out =
          new BufferedOutputStream(
              new DigestOutputStream(CloseShieldOutputStream.wrap(upload), digest), 1 << 16)) {
        content.writeTo(out);
      }
      return new Stored(upload.finish(), HexFormat.of().formatHex(digest.digest()));
    }
  }

  @Override
  public InputStream read(BlobId id) {
    return call(() -> {
      try {
        return s3.getObject(get -> get.bucket(bucket).key(prefix + id));
      } catch (NoSuchKeyException e) {
        throw Blobs.gone(id, e);
      }
    });
  }

  @Override
  public FileChannel spool(Content content) throws IOException {
    return drafts.spool(content);
  }

  /** Also gives up the parts that a server left when it died while it wrote. */
  @Override
  public void delete(BlobId id) {
    String key = prefix + id;
    call(() -> s3.deleteObject(delete -> delete.bucket(bucket).key(key)));
    try {
      for (MultipartUpload cut :
          call(() -> s3.listMultipartUploads(list -> list.bucket(bucket).prefix(key))).uploads()) {
        call(() ->
            s3.abortMultipartUpload(
                abort -> abort.bucket(bucket).key(cut.key()).uploadId(cut.uploadId())));
      }
    } catch (CubbyException e) {
      LOG.debug("Parts of {} are left to the bucket's own rules", key, e);
    }
  }

  static <T> T call(Supplier<T> request) {
    try {
      return request.get();
    } catch (SdkException e) {
      throw new CubbyException(
          ErrorCode.UNAVAILABLE,
          "The bucket in which Cubby keeps files cannot be used: %s"
              .formatted(Texts.abbreviate(String.valueOf(e.getMessage()), 300)),
          "Retry. If this lasts, the owner should check the blobs settings (the chart's s3"
              + " values).",
          e);
    }
  }
}

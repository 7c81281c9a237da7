package dev.cubby.core.blob;

import dev.cubby.sdk.CubbyException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.CompletedPart;

/**
 * One object on its way to a bucket. Each part waits in a draft, so that many uploads cost no heap
 * and a part can be sent again. Closing it before {@link #finish} leaves no object.
 */
final class S3Upload extends OutputStream {
  private static final Logger LOG = LoggerFactory.getLogger(S3Upload.class);

  /** S3 takes 10,000 parts, so an object may have 312 GiB. */
  private static final int PART_BYTES = 32 << 20;

  private final S3Client s3;
  private final String bucket;
  private final String key;
  private final Drafts drafts;
  private final Path draft;
  private final List<CompletedPart> parts = new ArrayList<>();
  private OutputStream part;
  private long partBytes;
  private long bytes;
  private @Nullable String uploadId;

  S3Upload(S3Client s3, String bucket, String key, Drafts drafts) throws IOException {
    this.s3 = s3;
    this.bucket = bucket;
    this.key = key;
    this.drafts = drafts;
    this.draft = drafts.next();
    this.part = drafts.open(draft);
  }

  @Override
  public void write(int one) throws IOException {
    write(new byte[] {(byte) one}, 0, 1);
  }

  @Override
  public void write(byte[] data, int offset, int length) throws IOException {
    if (partBytes >= PART_BYTES && length > 0) {
      part.close();
      sendPart();
      part = drafts.open(draft);
      partBytes = 0;
    }
    part.write(data, offset, length);
    partBytes += length;
    bytes += length;
  }

  /** Makes the object appear, and returns its length. */
  long finish() throws IOException {
    part.close();
    if (uploadId == null) {
      S3Blobs.call(() -> s3.putObject(put -> put.bucket(bucket).key(key), body()));
    } else {
      sendPart();
      S3Blobs.call(() ->
          s3.completeMultipartUpload(complete ->
              complete
                  .bucket(bucket)
                  .key(key)
                  .uploadId(uploadId)
                  .multipartUpload(upload -> upload.parts(parts))));
      uploadId = null;
    }
    return bytes;
  }

  @Override
  public void close() throws IOException {
    part.close();
    Files.deleteIfExists(draft);
    if (uploadId != null) {
      try {
        S3Blobs.call(() ->
            s3.abortMultipartUpload(abort -> abort.bucket(bucket).key(key).uploadId(uploadId)));
      } catch (CubbyException e) {
        LOG.debug("The parts of {} stay until it is deleted", key, e);
      }
    }
  }

  private void sendPart() {
    if (uploadId == null) {
      uploadId =
          S3Blobs.call(() -> s3.createMultipartUpload(create -> create.bucket(bucket).key(key)))
              .uploadId();
    }
    int number = parts.size() + 1;
    String tag =
        S3Blobs.call(() ->
                s3.uploadPart(
                    send -> send.bucket(bucket).key(key).uploadId(uploadId).partNumber(number),
                    body()))
            .eTag();
    parts.add(CompletedPart.builder().partNumber(number).eTag(tag).build());
  }

  private RequestBody body() {
    return RequestBody.fromFile(draft);
  }
}

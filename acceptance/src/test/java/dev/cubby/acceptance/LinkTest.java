package dev.cubby.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.cubby.acceptance.TestInstallation.Part;
import dev.cubby.sdk.Artifact;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.ExportRequest;
import dev.cubby.sdk.ExportResult;
import dev.cubby.sdk.StartRequest;
import dev.cubby.sdk.Step;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpHeaders;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Downloads and uploads as a browser, curl and the CLI make them. */
class LinkTest extends SandboxFixture {
  @AutoClose
  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  @TempDir Path folder;

  @Test
  void aDownloadIsAnAttachmentWhateverItsNameAndType() throws Exception {
    String name = "日本 \"a\";\r\nX-Evil: 1%.html";
    sandbox().files().write(name, "<script>0123456789".getBytes(UTF_8));
    String url = export(name).url();

    HttpResponse<String> whole = send(request(url));
    HttpHeaders headers = whole.headers();
    assertThat(whole.body()).isEqualTo("<script>0123456789");
    assertThat(headers.map())
        .containsEntry(
            "Content-Disposition",
            List.of(
                "attachment; filename=\"__ _a____X-Evil_ 1_.html\"; filename*=UTF-8''"
                    + "%E6%97%A5%E6%9C%AC%20%22a%22%3B__X-Evil%3A%201%25.html"))
        .containsEntry("Content-Type", List.of("text/html"))
        .containsEntry("X-Content-Type-Options", List.of("nosniff"))
        .containsEntry("Content-Security-Policy", List.of("sandbox; default-src 'none'"))
        .containsEntry("Referrer-Policy", List.of("no-referrer"))
        .containsEntry("Cache-Control", List.of("no-store"))
        .doesNotContainKey("X-Evil");
    assertThat(send(request(url).HEAD()).headers().firstValue("Content-Length")).contains("18");

    HttpResponse<String> part = send(request(url).header("Range", "bytes=8-10"));
    assertThat(part.statusCode()).isEqualTo(206);
    assertThat(part.headers().firstValue("Content-Range")).contains("bytes 8-10/18");
    assertThat(part.body()).isEqualTo("012");
    assertThat(send(request(url).header("Range", "bytes=-2")).body()).isEqualTo("89");
    assertThat(send(request(url).header("Range", "bytes=18-")).statusCode()).isEqualTo(416);

    run(": > empty");
    assertThat(send(request(export("empty").url())))
        .extracting(HttpResponse::statusCode, HttpResponse::body)
        .containsExactly(200, "");
  }

  @Test
  void linksSurviveARestartExplainThemselvesAndStayOutOfTheLog() throws Exception {
    run("echo text > notes");
    String download = export("notes").url();
    String upload = sandbox().files().uploadLink("more").url();
    cubby.restart(Part.SERVER);

    assertThat(send(request(download)).body()).isEqualTo("text\n");
    assertThat(send(request(upload).PUT(BodyPublishers.ofString("x"))).statusCode()).isEqualTo(200);
    HttpResponse<String> cutShort = send(browser(download.substring(0, download.length() - 10)));
    assertThat(cutShort.statusCode()).isEqualTo(403);
    assertThat(cutShort.body()).contains("<h1>This link does not work", "Copy the whole link");
    assertThat(send(request(upload)).body()).contains("\"message\":\"This link has been used");
    assertThat(cubby.output()).doesNotContainPattern("-\\d+-[0-9a-f]{32}");
  }

  @Test
  void thePageShowsTextAsTextAndTakesAFormAfterARefusal() throws Exception {
    String url = sandbox().files().uploadLink("<b>${title}%s/").url();
    HttpResponse<String> page = send(browser(url));
    assertThat(page.body()).contains("/workspace/&lt;b&gt;${title}%s/").doesNotContain("<b>");
    assertThat(page.headers().firstValue("Content-Security-Policy").orElseThrow())
        .contains("default-src 'none'", "frame-ancestors 'none'");

    assertThat(send(form(url, part("", "") + "--B--")).body()).contains("holds no file", "<form");
    assertThat(send(form(url, part("a", "1") + part("b", "2") + "--B--")).body())
        .contains("several files", "<form");
    assertThat(send(form(url, part("a", "1"))).body()).contains("incomplete", "<form");
    assertThat(send(form(url, part("<i>日本; 1.txt", "--A\r\n") + "--B--\r\n")).body())
        .contains("has arrived", "&lt;i&gt;日本; 1.txt");
    assertThat(run("cd '<b>'*; ls -A; cat * | wc -c")).isEqualTo("<i>日本; 1.txt\n5\n");
  }

  @Test
  void curlUploadsInEachWayThatTheResultNames() {
    shell(
        """
        mkdir -p app/bin; echo 'echo ran' > app/bin/run; chmod +x app/bin/run; ln -s bin/run app/go
        tar -czf app.tgz app; tar -cf app.tar app; echo 1 > 'a b+c.txt'
        curl -fsS -T app.tgz "$1"; curl -fsS -F file=@app.tar "$2"
        curl -fsS --data-binary @app.tgz "$3"; curl -fsS -T 'a b+c.txt' "$4"
        """,
        link("one/"),
        link("two/"),
        link("three/"),
        link("."));
    run("python3 -m zipfile -c app.zip one/app/bin");
    shell("curl -fsS \"$1\" | curl -fsS -T - \"$2\"", export("app.zip").url(), link("four/"));

    assertThat(run("one/app/go; two/app/go; three/app/go; four/bin/run; cat 'a b+c.txt'"))
        .isEqualTo("ran\nran\nran\nran\n1\n");
  }

  @Test
  void anInterruptedUploadKeepsTheOldFileAndTheLinkAndAWholeOneGetsItsCheckpoint()
      throws Exception {
    id = start(StartRequest.builder().checkpoints(true));
    run("echo old > file");
    URI url = URI.create(link("file"));
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), cubby.port())) {
      String head =
          "PUT %s HTTP/1.1\r\nHost: localhost\r\nContent-Length: 900000\r\n\r\n"
              .formatted(url.getPath());
      socket.getOutputStream().write(head.getBytes(UTF_8));
      socket.getOutputStream().write(new byte[300_000]);
    }
    await()
        .atMost(PATIENCE)
        .untilAsserted(() ->
            assertThat(lastStep())
                .extracting(Step::kind, Step::ok)
                .containsExactly("upload", false));
    assertThat(run("ls -A; cat file")).isEqualTo("file\nold\n");

    send(request(url.toString()).PUT(BodyPublishers.ofString("newer")));
    await().atMost(PATIENCE).until(() -> lastStep().changes() != null);
    assertThat(lastStep().checkpoint()).isNotNull();
    assertThat(lastStep().changes().modified()).containsExactly("/workspace/file");
  }

  @Test
  void moreThanTheServersHeapGoesOutAndComesBack() {
    String hash = run("seq 20000000 | tee big | sha256sum").substring(0, 64);
    Artifact big = export("big");
    assertThat(big.size()).isGreaterThan(150 << 20);
    assertThat(big.sha256()).isEqualTo(hash);
    run("rm big");

    shell("curl -fsS -O \"$1\"; curl -fsS -F file=@big \"$2\"", big.url(), link("back"));

    assertThat(run("sha256sum back")).startsWith(hash);
    cubby.client().artifacts().delete(big.id());
  }

  @Test
  void theCliExportsListsDownloadsAndDeletes() {
    shell(
        "echo built | curl -fsS -T - \"$1\"",
        cubby.run("upload", id, "dist/app").succeeded().stdout().strip());
    Outcome get = cubby.run("get", id, "dist", "missing");
    assertThat(get.exitCode()).isEqualTo(ErrorCode.NOT_FOUND.exitCode());
    assertThat(get.stdout()).matches("http://\\S+/dist\\.tar\\.gz\n");
    assertThat(get.stderr()).contains("/workspace/missing does not exist");
    sandbox().stop();

    String row = cubby.run("artifact", "ls", id).succeeded().stdout().lines().toList().getLast();
    assertThat(row).endsWith("/workspace/dist");
    String artifact = row.substring(0, row.indexOf(' '));
    cubby.run("artifact", "download", artifact, folder.toString()).succeeded();
    assertThat(shell("tar -xzf dist.tar.gz; cat app")).isEqualTo("built\n");
    assertThat(cubby.run("artifact", "download", artifact, folder.toString()).stderr())
        .contains("dist.tar.gz exists");

    cubby.run("artifact", "rm", artifact).succeeded();
    assertThat(cubby.client().artifacts().list(id, null).artifacts()).isEmpty();
  }

  private Artifact export(String path) {
    ExportResult result = sandbox().files().export(new ExportRequest(List.of(path), null, 0.0));
    result = sandbox().files().awaitExport(result.exportId(), PATIENCE);
    assertThat(result.failed()).isEmpty();
    return result.artifacts().getFirst();
  }

  private String link(String path) {
    return sandbox().files().uploadLink(path).url();
  }

  private Step lastStep() {
    return sandbox().steps(null).steps().getFirst();
  }

  /** Runs a script on the host, in this test's folder, with no proxy. */
  private String shell(String script, String... arguments) {
    ProcessBuilder shell = new ProcessBuilder("sh", "-ec", script, "sh").directory(folder.toFile());
    shell.command().addAll(List.of(arguments));
    shell.environment().keySet().retainAll(Set.of("PATH"));
    return Outcome.of(shell).succeeded().stdout();
  }

  private HttpResponse<String> send(HttpRequest.Builder request) throws Exception {
    return http.send(request.build(), BodyHandlers.ofString());
  }

  private HttpRequest.Builder form(String url, String body) {
    return browser(url)
        .header("Origin", cubby.url())
        .header("Content-Type", "multipart/form-data; boundary=B")
        .POST(BodyPublishers.ofString(body));
  }

  private static String part(String fileName, String content) {
    return "--B\r\nContent-Disposition: form-data; name=\"file\"; filename=\"%s\"\r\n\r\n%s\r\n"
        .formatted(fileName, content);
  }

  private static HttpRequest.Builder browser(String url) {
    return request(url).header("Accept", "text/html,*/*;q=0.8");
  }

  private static HttpRequest.Builder request(String url) {
    return HttpRequest.newBuilder(URI.create(url));
  }
}

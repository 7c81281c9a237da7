package dev.cubby.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * One app in one sandbox under wrk: directly, behind nginx, and behind its preview. Only the
 * preview can reach it from outside, so for the other two, wrk and nginx join the sandbox's network
 * namespace.
 */
final class PreviewMeasurements {
  static final int CONNECTIONS = 32;

  private static final int APP_PORT = 3000;
  private static final int NGINX_PORT = 3001;
  private static final String APP =
      """
      const bodies = { '/small': Buffer.alloc(1024, 'x'), '/large': Buffer.alloc(1 << 20, 'x') };
      require('http').createServer((request, response) => response.end(bodies[request.url])).listen(process.env.PORT)
      """;
  private static final String NGINX =
      """
      daemon off; worker_processes auto; pid nginx.pid; events {}
      http {
        access_log off; keepalive_requests 1000000; proxy_max_temp_file_size 0;
        client_body_temp_path t1; proxy_temp_path t2; fastcgi_temp_path t3; uwsgi_temp_path t4; scgi_temp_path t5;
        upstream app { server 127.0.0.1:%d; keepalive 64; keepalive_requests 1000000; }
        server {
          listen 127.0.0.1:%d;
          location / { proxy_pass http://app; proxy_http_version 1.1; proxy_set_header Connection ""; proxy_buffers 16 64k; }
        }
      }
      """
          .formatted(APP_PORT, NGINX_PORT);
  private static final Pattern RESULT =
      Pattern.compile(
          "(?s).*\\s50%\\s+([\\d.]+)(us|ms).*\\s99%\\s+([\\d.]+)(us|ms).*Requests/sec:\\s+([\\d.]+).*");

  private final Machine machine;
  private final CubbyEngine cubby;
  private final Path programs;
  private final int seconds;
  private final int rounds;

  /** One way to the app, each figure the median of its rounds. */
  record Figures(
      double medianMillis, double p99Millis, double smallPerSecond, double largePerSecond) {}

  record Result(Figures direct, Figures nginx, Figures preview, int seconds, int rounds) {}

  private record Way(List<String> wrk, String url, List<Figures> rounds) {
    Way(List<String> wrk, String url) {
      this(wrk, url, new ArrayList<>());
    }

    Figures medians() {
      return new Figures(
          median(Figures::medianMillis),
          median(Figures::p99Millis),
          median(Figures::smallPerSecond),
          median(Figures::largePerSecond));
    }

    private double median(ToDoubleFunction<Figures> figure) {
      return rounds.stream().mapToDouble(figure).sorted().toArray()[rounds.size() / 2];
    }
  }

  /** {@code programs} holds Debian's nginx, unpacked. */
  PreviewMeasurements(Machine machine, CubbyEngine cubby, Path programs, boolean quick) {
    this.machine = machine;
    this.cubby = cubby;
    this.programs = programs;
    this.seconds = quick ? 1 : 3;
    this.rounds = quick ? 1 : 3;
  }

  Result measure(Path scratch) throws Exception {
    String sandbox = cubby.startIdle();
    URI preview = cubby.serve(sandbox, APP_PORT, "exec node -e \"%s\" %s".formatted(APP, sandbox));
    List<String> inside = List.of("nsenter", "--net", "--target", Long.toString(appOf(sandbox)));
    Path configuration = Files.writeString(scratch.resolve("nginx.conf"), NGINX);
    Process nginx =
        new ProcessBuilder(
                joined(
                    inside,
                    programs.resolve("usr/sbin/nginx").toString(),
                    "-e",
                    "stderr",
                    "-p",
                    scratch.toString(),
                    "-c",
                    configuration.toString()))
            .inheritIO()
            .start();
    try {
      List<Way> ways =
          List.of(
              new Way(joined(inside, "wrk"), "http://127.0.0.1:" + APP_PORT),
              new Way(joined(inside, "wrk"), "http://127.0.0.1:" + NGINX_PORT),
              new Way(
                  List.of("wrk", "-H", "Host: " + preview.getAuthority()),
                  "http://127.0.0.1:" + preview.getPort()));
      for (Way way : ways) {
        load(way, CONNECTIONS, "/small");
      }
      for (int round = 0; round < rounds; round++) {
        for (Way way : ways) {
          Matcher alone = load(way, 1, "/small");
          way.rounds()
              .add(
                  new Figures(
                      millis(alone, 1),
                      millis(alone, 3),
                      perSecond(load(way, CONNECTIONS, "/small")),
                      perSecond(load(way, 4, "/large"))));
        }
      }
      return new Result(
          ways.get(0).medians(), ways.get(1).medians(), ways.get(2).medians(), seconds, rounds);
    } finally {
      nginx.destroy();
      nginx.waitFor();
      cubby.remove(sandbox);
    }
  }

  private Matcher load(Way way, int connections, String path)
      throws IOException, InterruptedException {
    machine.awaitQuiet();
    Process wrk =
        new ProcessBuilder(
                joined(
                    way.wrk(),
                    "--latency",
                    "-t1",
                    "-c" + connections,
                    "-d" + seconds,
                    way.url() + path))
            .redirectErrorStream(true)
            .start();
    String output = new String(wrk.getInputStream().readAllBytes(), UTF_8);
    Matcher result = RESULT.matcher(output);
    if (wrk.waitFor() != 0
        || output.contains("Non-2xx")
        || output.contains("Socket errors")
        || !result.matches()) {
      throw new IllegalStateException("Not every request was answered:\n" + output);
    }
    return result;
  }

  /** The app has its sandbox's id as its last argument. */
  private static long appOf(String sandbox) {
    return ProcessHandle.allProcesses()
        .filter(process ->
            process.info().commandLine().filter(line -> line.endsWith(sandbox)).isPresent())
        .findFirst()
        .orElseThrow()
        .pid();
  }

  private static double millis(Matcher result, int group) {
    return Double.parseDouble(result.group(group))
        / (result.group(group + 1).equals("us") ? 1000 : 1);
  }

  private static double perSecond(Matcher result) {
    return Double.parseDouble(result.group(5));
  }

  private static List<String> joined(List<String> first, String... more) {
    return Stream.concat(first.stream(), Stream.of(more)).toList();
  }
}

package dev.cubby.acceptance;

import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.KeyRequest;
import dev.cubby.sdk.Scope;
import dev.cubby.sdk.StartRequest;
import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Runs the tests in {@code acceptance/mcp/src/dashboard}, which drive the dashboard in Chromium.
 */
@ExtendWith(SharedInstallation.class)
abstract class DashboardTest {
  private static final Pattern FIRST_LINK = Pattern.compile("http\\S+/join#\\w+");
  private static final int CROWD = 10_000;

  /** Each file runs a browser or two. */
  @AutoClose private final ExecutorService threads = Executors.newFixedThreadPool(2);

  @TestFactory
  @Tag("root")
  List<DynamicTest> pages(TestInstallation cubby) throws IOException, SQLException {
    NodePackage.build();
    cubby.client().sandbox(ScreenFixture.ready(cubby, StartRequest.builder())).stop();
    String firstLink = FIRST_LINK.matcher(cubby.output()).results().toList().getLast().group();
    seedCrowd(cubby);
    Map<String, String> variables =
        Map.of(
            "TEST_URL",
            cubby.url(),
            "TEST_KEY",
            cubby.key(),
            "TEST_FIRST_LINK",
            firstLink,
            "TEST_READ_KEY",
            "none",
            "TEST_GIT_PORT",
            "0");
    List<DynamicTest> tests = new ArrayList<>();
    for (String source : NodePackage.sources("dashboard")) {
      tests.add(NodePackage.launch(source, variables, threads));
      // Until there is an owner, each new link for one replaces the link that the first file uses.
      SandboxFixture.patiently()
          .until(() ->
              cubby.client().members().list().members().stream()
                  .anyMatch(member -> member.scope() == Scope.OWNER));
    }
    return tests;
  }

  /** Starting so many would take minutes, so the row of one that has ended is copied. */
  private static void seedCrowd(TestInstallation cubby) throws SQLException {
    String key = cubby.client().createKey(new KeyRequest("seed", Scope.WRITE, "crowd")).secret();
    try (CubbyClient crowd = CubbyClient.create(cubby.url(), key);
        Connection db =
            DriverManager.getConnection(
                "jdbc:sqlite:"
                    + cubby.installation().serverData().resolve("cubby.db")
                    + "?busy_timeout=30000");
        Statement sql = db.createStatement()) {
      String id =
          crowd.sandbox(crowd.start(StartRequest.builder().size(0.5).build()).id()).stop().id();
      sql.execute(
          """
          CREATE TEMP TABLE copies AS WITH RECURSIVE counted (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM counted WHERE n < %d)
          SELECT sandboxes.* FROM sandboxes, counted WHERE id = '%s'
          """
              .formatted(CROWD, id));
      sql.execute(
          "UPDATE copies SET id = printf('sbx_%020d', rowid), name = 'run-' || rowid, created_at ="
              + " created_at + rowid, steps = 0");
      sql.execute("INSERT INTO sandboxes SELECT * FROM copies");
    }
  }
}

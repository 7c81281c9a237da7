package dev.cubby.acceptance;

import static dev.cubby.sdk.ErrorCode.INVALID;
import static dev.cubby.sdk.ErrorCode.TOO_LARGE;

import dev.cubby.sdk.ErrorCode;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A limit on one field, and a request that is just past it.
 *
 * @param field as the OpenAPI document has it: {@code Schema.property} or {@code
 *     operation.parameter}
 * @param limit what the refusal must say
 * @param route goes to the sandbox {@code resting}, which is parked, if the refusal needs no wake
 * @param body JSON with single quotes
 */
record StatedLimit(String field, String limit, ErrorCode code, String route, String body) {
  static final String GIF = "R0lGODlhAQABAAAAACwAAAAAAQABAAACAkQBADs=";

  private static final String RESTING = "/v1/sandboxes/resting";
  private static final String RUNNING = "/v1/sandboxes/running";

  /** {@code answer} is the path at which a pending review is answered. */
  static List<StatedLimit> all(String answer) {
    Table table = new Table();
    sandboxes(table);
    commands(table);
    filesAndScreen(table);
    services(table);
    handovers(table, answer);
    project(table);
    return table.rows;
  }

  /** That many letters. */
  static String text(int length) {
    return "x".repeat(length);
  }

  /** That many items with commas between, each with its number in place of any {@code #}. */
  static String items(int count, String item) {
    return IntStream.range(0, count)
        .mapToObj(number -> item.replace("#", Integer.toString(number)))
        .collect(Collectors.joining(","));
  }

  private static void sandboxes(Table table) {
    table
        .at("POST /v1/sandboxes", "{%s}")
        .length("StartRequest.goal", 2000)
        .length("StartRequest.name", 100)
        .length("StartRequest.key", 200)
        .invalid("StartRequest.size", "0.5, 1, 2 or 4", "8")
        .invalid("StartRequest.memoryMiB", "32", "31")
        .invalid("StartRequest.memoryMiB", "2048 MiB", "2049")
        .variables("StartRequest.env")
        .tooLarge("StartRequest.services", "32", list(33, "{'name': 's#', 'port': 80}"));
    table
        .at("POST /v1/sandboxes", "{'egress': {%s}}")
        .tooLarge("EgressRules.allow", "200", list(201, "'h#.test'"));
    table
        .at("POST " + RESTING + "/egress", "{%s}")
        .tooLarge("EgressRules.deny", "200", list(201, "'h#.test'"));
    table.query("listSandboxes.limit", "1 to 100", "/v1/sandboxes?limit=0");
    table.query("listSandboxes.limit", "1 to 100", "/v1/sandboxes?limit=101");
    table.at("POST " + RESTING + "/checkpoints", "{%s}").length("SaveRequest.name", 100);
    table
        .at("POST " + RESTING + "/fork", "{%s}")
        .length("ForkRequest.name", 100)
        .invalid("ForkRequest.count", "1 to 32", "33");
    table.at("POST /v1/workspaces", "{%s}").length("WorkspaceRequest.name", 100);
  }

  private static void commands(Table table) {
    table
        .at("POST " + RESTING + "/processes", "{%s}")
        .tooLarge("ExecRequest.cmd", "120,000 bytes", quoted(120_001));
    table
        .at("POST " + RESTING + "/processes", "{'cmd': 'true', %s}")
        .length("ExecRequest.note", 1000)
        .variables("ExecRequest.env");
    table
        .at("POST " + RESTING + "/processes", "{'cmd': 'true', %s}")
        .invalid("ExecRequest.tailBytes", "65,536", "65537");
    table.query(
        "awaitProcess.tailBytes", "65,536", RUNNING + "/processes/{execId}?tailBytes=65537");
    table
        .at("POST " + RESTING + "/executions", "{%s}")
        .tooLarge("ExecuteRequest.code", "1 MiB", quoted((1 << 20) + 1));
    table
        .at("POST " + RESTING + "/executions", "{'code': '1', %s}")
        .length("ExecuteRequest.key", 200);
    table
        .at("POST " + RESTING + "/cells", "{'code': '1', %s}")
        .invalid("CellRequest.context", "64", quoted(65));
    table
        .at("POST /v1/prompts", "{%s}")
        .tooLarge("PromptRequest.prompt", "100,000 bytes", quoted(100_001));
    table.at("POST /v1/prompts", "{'prompt': 'hi', %s}").length("PromptRequest.key", 200);
  }

  private static void filesAndScreen(Table table) {
    table
        .at("POST " + RESTING + "/files/survey", "{'path': '.', %s}")
        .invalid("SurveyRequest.excludeGlobs", "256", list(257, "'p#'"));
    table
        .at("POST " + RESTING + "/exports", "{%s}")
        .invalid("ExportRequest.paths", "20", list(21, "'p#'"));
    table
        .at("POST " + RESTING + "/screen/shots", "{%s}")
        .invalid("ShotRequest.width", "200 to 3840", "199")
        .invalid("ShotRequest.width", "200 to 3840", "3841")
        .invalid("ShotRequest.height", "200 to 2160", "199")
        .invalid("ShotRequest.height", "200 to 2160", "2161");
    table
        .at("POST " + RESTING + "/screen/input", "{%s}")
        .invalid("ScreenInputRequest.actions", "1 to 50", "[]")
        .invalid("ScreenInputRequest.actions", "1 to 50", list(51, "{'type': 'key', 'key': 'a'}"))
        .tooLarge(
            "ScreenInputRequest.actions",
            "2,000 characters",
            "[{'type': 'type', 'text': %s}]".formatted(quoted(2001)))
        .tooLarge("ScreenInputRequest.actions", "15 s", list(2, "{'type': 'wait', 'ms': 7501}"));
    table
        .at("POST " + RESTING + "/screen/input", "{'actions': [{'type': 'key', 'key': 'a', %s}]}")
        .invalid("Action.count", "100", "101");
  }

  private static void services(Table table) {
    table
        .at("POST " + RESTING + "/services", "{'port': 80, %s}")
        .invalid("ServiceRequest.name", "63", quoted(64));
    table
        .at("POST " + RESTING + "/versions", "{'service': 'web', %s}")
        .invalid("PublishRequest.label", "36", quoted(37));
    table
        .at("POST " + RESTING + "/ports", "{%s}")
        .invalid("ExposeRequest.sandboxPort", "1 to 65535", "0")
        .invalid("ExposeRequest.sandboxPort", "1 to 65535", "65536");
    table
        .at("POST " + RESTING + "/ports", "{'sandboxPort': 80, %s}")
        .invalid("ExposeRequest.hostPort", "1024 to 65535", "1023")
        .invalid("ExposeRequest.hostPort", "1024 to 65535", "65536");
    table.at("POST " + RESTING + "/scene", "{%s}").length("SceneRequest.js", 100_000);
    table
        .at("POST /v1/logs/ingest", "{%s}")
        .tooLarge("LogBatch.entries", "1,000", list(1001, "{'message': 'm#'}"));
    table
        .at("POST /v1/logs/ingest", "{'entries': [{'message': 'm'}], %s}")
        .length("LogBatch.service", 63);
  }

  private static void handovers(Table table, String answer) {
    table
        .at("POST " + RESTING + "/reviews", "{'port': 80, 'waitSec': 0, %s}")
        .length("ReviewRequest.what", 4000);
    table
        .at("POST " + RESTING + "/takeovers", "{'waitSec': 0, %s}")
        .length("TakeoverRequest.note", 4000);
    table.at("POST /v1/takeovers/any/hand-back", "{%s}").length("HandBack.message", 4000);
    table.at("POST /v1/feedback", "{%s}").length("FeedbackRequest.message", 4000);
    String picture = "{'image': '" + GIF + "'}";
    table
        .at("POST " + answer, "{'verdict': 'approved', %s}")
        .length("Answer.notes", 10_000)
        .tooLarge("Answer.screenshots", "6", list(7, picture))
        .tooLarge("Answer.screenshots", "100 bytes", list(4, picture));
    table
        .at("POST " + answer, "{'verdict': 'approved', 'screenshots': [{%s}]}")
        .tooLarge(
            "AnswerScreenshot.image",
            "600 KiB",
            "'" + Base64.getEncoder().encodeToString(new byte[(600 << 10) + 1]) + "'");
    table
        .at(
            "POST " + answer,
            "{'verdict': 'approved', 'screenshots': [{'image': '" + GIF + "', %s}]}")
        .length("AnswerScreenshot.note", 1000);
    table
        .at(
            "POST /v1/supervisors",
            "{'conversation': 'c', 'provider': 'codex', 'acceptsGuests': false, 'state': 'active',"
                + " 'turn': 1, %s}")
        .invalid(
            "Supervision.deliveries", "200", list(201, "{'reportId': 'r#', 'state': 'queued'}"));
  }

  private static void project(Table table) {
    table.at("POST /v1/projects", "{%s}").invalid("ProjectRequest.name", "63", quoted(64));
    table.at("POST /v1/environments", "{%s}").invalid("Environment.name", "63", quoted(64));
    table
        .at("POST /v1/environments", "{'name': 'e', %s}")
        .tooLarge("Environment.endpoints", "50", list(51, "'h#.test:80'"));
    table
        .at("POST /v1/devices", "{'address': 'phone.test', %s}")
        .invalid("DeviceRequest.deviceId", "40", quoted(41));
    table
        .at("POST /v1/secrets", "{'value': 'v', %s}")
        .invalid("SecretRequest.name", "100", quoted(101));
    table
        .at("POST /v1/secrets", "{'name': 'S', %s}")
        .tooLarge("SecretRequest.value", "32 KiB", quoted((32 << 10) + 1));
    table
        .at("POST /v1/secrets", "{'name': 'S', 'value': 'v', %s}")
        .tooLarge("SecretRequest.hosts", "20", list(21, "'h#.test'"));
    table
        .at("POST /v1/join", "{'token': '{invitation}', 'name': 'ann', %s}")
        .invalid("JoinRequest.password", "8 to 200", quoted(7))
        .invalid("JoinRequest.password", "8 to 200", quoted(201));
    table
        .at("POST /v1/join", "{'token': '{invitation}', 'password': 'long enough', %s}")
        .invalid("JoinRequest.name", "80", quoted(81));
  }

  private static String quoted(int length) {
    return "'" + text(length) + "'";
  }

  private static String list(int count, String item) {
    return "[" + items(count, item) + "]";
  }

  private static final class Table {
    private final List<StatedLimit> rows = new ArrayList<>();
    private String route;
    private String frame;

    /** The next rows go to this route, each with its property in place of the frame's %s. */
    Table at(String route, String frame) {
      this.route = route;
      this.frame = frame;
      return this;
    }

    Table length(String field, int most) {
      return tooLarge(field, most + " characters", quoted(most + 1));
    }

    Table variables(String field) {
      return tooLarge(field, "500 variables", "{" + items(501, "'V#': 'v'") + "}");
    }

    Table tooLarge(String field, String limit, String value) {
      return add(field, limit, TOO_LARGE, value);
    }

    Table invalid(String field, String limit, String value) {
      return add(field, limit, INVALID, value);
    }

    void query(String field, String limit, String target) {
      rows.add(new StatedLimit(field, limit, INVALID, "GET " + target, ""));
    }

    private Table add(String field, String limit, ErrorCode code, String value) {
      String property = "'" + field.substring(field.indexOf('.') + 1) + "': " + value;
      rows.add(new StatedLimit(field, limit, code, route, frame.replace("%s", property)));
      return this;
    }
  }
}

package dev.cubby.core.log;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.core.id.ProjectId;
import dev.cubby.sdk.LogEntry;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LinesTest {

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ERROR | TypeError: x is not a function
          ERROR | 2030-01-01 12:00:00 UTC [7] FATAL:  role does not exist
          ERROR | 12:00 [vite] Internal server error: Failed to resolve import
          ERROR | {"level":"error","msg":"lost"}
          ERROR | npm error code ENOENT
          ERROR | src/a.ts(1,2): error TS2304: Cannot find name
          WARN  | (node:7) DeprecationWarning: old
          INFO  | Found 0 errors. Watching for file changes.
          INFO  | GET /error.html 200
          INFO  | throw new Error("shown as source")
          """)
  void aLevelIsJudgedFromTheText(LogEntry.Level level, String line) {
    assertThat(entries(line)).extracting(Draft::level).containsExactly(level);
  }

  @Test
  void aStackStaysWithItsErrorWhereverTheOutputIsCut() {
    String output =
        """
        \033[32mrêady\033[0m\r
          indented, and no error
        Traceback (most recent call last):
          File "/workspace/app.py", line 9, in handle
            json.loads(body)
          File "/usr/lib/python3.13/json/decoder.py", line 3, in decode
        ValueError: no JSON
        oops
            at run (/workspace/node_modules/a.js:1:2)
            at async file:///workspace/b.mjs:3:4 {
        12:00 [vite] Internal server error: Transform failed with 1 error:

        [PARSE_ERROR] Expected `>`
           ╭─[ src/App.jsx:7:11 ]
        ───╯
          File: /workspace/src/App.jsx
              at transform (file:///workspace/node_modules/vite/node.js:1:2)
        panic: lost

        goroutine 1 [running]:
        main.main()
        \t/workspace/main.go:8 +0x1d
        done\
        """;
    Origin origin = new Origin(ProjectId.random(), null, LogEntry.Source.SERVICE, null, null);

    assertThat(entries(output))
        .extracting(draft ->
            draft.isError()
                ? draft.message()
                    + " at "
                    + Signature.of(origin, draft.message(), draft.stack()).location()
                : draft.message())
        .containsExactly(
            "rêady",
            "  indented, and no error",
            "ValueError: no JSON at /workspace/app.py:9",
            "oops at file:///workspace/b.mjs:3",
            "12:00 [vite] Internal server error: Transform failed with 1 error: at src/App.jsx:7",
            "panic: lost at /workspace/main.go:8",
            "done");
  }

  private static List<Draft> entries(String output) {
    Lines lines = new Lines();
    List<Draft> done = new ArrayList<>();
    for (byte each : output.getBytes(UTF_8)) {
      lines.accept(new byte[] {each}, 0, done);
    }
    lines.flush(true, done);
    return done;
  }
}

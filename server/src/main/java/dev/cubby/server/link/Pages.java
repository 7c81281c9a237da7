package dev.cubby.server.link;

import static dev.cubby.server.http.Page.html;

import dev.cubby.core.call.Times;
import dev.cubby.core.text.Texts;
import dev.cubby.core.upload.Uploads;
import dev.cubby.sdk.Problem;
import dev.cubby.sdk.internal.Uploaded;
import dev.cubby.server.http.Page;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** What a person sees at a link. */
final class Pages {
  private Pages() {}

  /** {@code problem} is why the last try failed. */
  static Page form(Uploads.Invitation invitation, @Nullable Problem problem) {
    String alert =
        problem == null
            ? ""
            : html(
                "<p class=\"alert\" role=\"alert\"><strong>%s</strong> %s</p>\n",
                problem.message(), problem.next());
    String form =
        html(
            """
            <dl>
              <dt>Sandbox</dt><dd>%s</dd>
              <dt>%s</dt><dd><code>%s</code></dd>
              <dt>Asked by</dt><dd>%s</dd>
            </dl>
            <form method="post" enctype="multipart/form-data">
              <label for="file">%s</label>
              <input id="file" name="file" type="file" required>
              <button>Upload</button>
            </form>
            <p class="note">This link takes one upload of up to %s, within the next %s.
            Keep this page open until it says that the upload has arrived.</p>
            """,
            invitation.sandbox(),
            invitation.folder() ? "Into" : "Saved as",
            invitation.path(),
            invitation.maker(),
            invitation.folder()
                ? "A zip, tar or tar.gz archive is unpacked there. Any other file keeps its name."
                    + " Files with the same names are replaced."
                : "Your file is stored as it is, in place of any that is there.",
            Texts.bytes(invitation.maxBytes()),
            Times.describe(Duration.ofMinutes(Math.max(1, invitation.timeLeft().toMinutes()))));
    return new Page(
        problem == null ? 200 : problem.code().httpStatus(), "Upload a file", alert + form);
  }

  static Page receipt(Uploaded uploaded) {
    return new Page(
        200,
        "Your upload has arrived",
        html(
            """
            <p>%s %s <code>%s</code></p>
            <p class="note">You can close this page. Tell whoever gave you the link that it is there.</p>
            """,
            Texts.bytes(uploaded.size()),
            uploaded.unpacked() ? "unpacked into" : "saved as",
            uploaded.path()));
  }

  static Page refusal(Problem problem) {
    return new Page(
        problem.code().httpStatus(),
        "This link does not work",
        html("<p>%s</p>\n<p class=\"note\">%s</p>\n", problem.message(), problem.next()));
  }
}

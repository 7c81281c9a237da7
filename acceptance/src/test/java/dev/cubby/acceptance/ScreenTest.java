package dev.cubby.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.sdk.Action;
import dev.cubby.sdk.Artifact;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.ExecRequest;
import dev.cubby.sdk.ExecResult;
import dev.cubby.sdk.Execution;
import dev.cubby.sdk.ServiceRequest;
import dev.cubby.sdk.Shot;
import dev.cubby.sdk.ShotRequest;
import dev.cubby.sdk.ShotRequest.Target;
import dev.cubby.sdk.StartRequest;
import dev.cubby.sdk.Step;
import java.awt.image.BufferedImage;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Pictures and input. Each picture is also left in {@code target/shots}, for a person to look at.
 */
abstract class ScreenTest extends ScreenFixture {
  private static final int RED = 0xffff0000;
  private static final int BLUE = 0xff0000ff;

  @Test
  void theScreenStartsWithTheFirstWindowAndOutlivesItsCommand() throws IOException {
    assertThat(run("ps -e -o comm=").lines()).containsOnly("guest", "ps");

    ExecResult window =
        exec(
            ExecRequest.shell("xterm -bg red -geometry 40x10+100+100 -e sleep 600")
                .user("user")
                .background(true));
    patiently().until(() -> Objects.equals(step(window.stepId()).thumbnail(), true));
    run("xdotool search --sync --onlyvisible --class xterm windowactivate --sync");

    assertThat(picture("screen", sandbox().screen().shot()).getRGB(200, 200)).isEqualTo(RED);
    Shot active = shot(ShotRequest.builder().target(Target.WINDOW));
    BufferedImage inside = picture("window", active);
    assertThat(active.origin().x()).isBetween(100, 110);
    assertThat(
            List.of(
                inside.getRGB(0, inside.getHeight() - 1), inside.getRGB(inside.getWidth() - 1, 0)))
        .containsOnly(RED);
    assertThat(ImageIO.read(sandbox().screen().thumbnail(window.stepId())).getWidth())
        .isEqualTo(320);
    assertThat(
            run(
                "stat -c %F /run/cubby/screen/vnc; head -c 3 < <(python3 -c \"import socket; s ="
                    + " socket.socket(socket.AF_UNIX); s.connect('/run/cubby/screen/vnc');"
                    + " print(s.recv(12).decode())\"); ss -Hlt 'sport != 1'"))
        .isEqualTo("socket\nRFB");

    sandbox().process(window.execId()).stop();
    Shot none = shot(ShotRequest.builder().target(Target.WINDOW));
    assertThat(none.ok()).isFalse();
    assertThat(none.notice()).contains("No window is active");
    assertThat(sandbox().diff(null).added())
        .noneMatch(path -> path.contains("X11") || path.contains("openbox"));

    run("pid=$(pgrep Xtigervnc); kill -KILL $pid; while [ -e /proc/$pid ]; do sleep 0.1; done");
    patiently()
        .ignoreExceptions()
        .until(() -> shot(ShotRequest.builder().size(1000, 600)).width() == 1000);
  }

  @Test
  void aPageIsDrivenWithMouseAndKeys() throws IOException {
    write(
        "form.html",
        """
        <meta charset=utf-8><title>Form</title><body style="margin: 0; height: 4000px">
        <textarea style="position: absolute; left: 0; top: 0; width: 400px; height: 200px"></textarea>
        <div style="position: absolute; left: 500px; top: 0; width: 100px; height: 100px; background: red"
          ondblclick="this.style.background = 'blue'"></div>
        <input type=range value=0 style="position: absolute; left: 0; top: 300px; width: 400px; margin: 0">
        """);
    Shot page = shot(ShotRequest.builder().url("file:///workspace/form.html"));
    int top = page.origin().y();
    assertThat(picture("form", page).getRGB(550, 0)).isEqualTo(RED);
    String text = "-n $(id) 'üÜ' 日本語で長い文章を打ち込むことも問題なく出来ます 😀 مرحبا\nSecond <line>";

    Shot after =
        sandbox()
            .screen()
            .input(
                Action.click(100, top + 100),
                Action.write("discarded"),
                Action.press("Ctrl+A"),
                Action.write(text + "x"),
                Action.press("Backspace"),
                Action.at(Action.Type.DOUBLE_CLICK, 550, top + 1),
                Action.drag(8, top + 308, 450, top + 308));

    assertThat(picture("driven", after).getRGB(550, top + 20)).isEqualTo(BLUE);
    assertThat(step(after.stepId()).summary())
        .contains("type 9 characters")
        .doesNotContain("discarded");
    sandbox()
        .screen()
        .input(Action.at(Action.Type.MOVE, 800, 500), Action.scroll(Action.Direction.DOWN, 5));
    assertThat(
            module(
                """
                import { page } from "cubby";
                console.log(await page.inputValue("textarea"), await page.inputValue("input"), await page.evaluate("scrollY > 0"));
                """))
        .isEqualTo(text + " 100 true");

    assertThat(
            refusal(() -> sandbox().screen().input(Action.write("never"), Action.click(1280, 0)))
                .message())
        .contains("Action 2", "1280x800", "Nothing was done");
    assertThat(refusal(() -> sandbox().screen().input(Action.press("Hyperspace"))).message())
        .contains("no key");
    assertThat(cubby.run("input", id, "click:550,300", "key:Home", "wait:10").succeeded().stdout())
        .contains("screenshot.png");
  }

  @Test
  void aServedPageIsShownWithItsErrorsAndAsAPhoneSeesIt(@TempDir Path folder) throws IOException {
    write(
        "index.html",
        """
        <meta name=viewport content="width=device-width"><title>Shop</title>
        <style>body { margin: 0; height: 3000px; background: red } @media (max-width: 400px) { body { background: blue } }</style>
        <img src=missing.png><script>console.error("careful"); setTimeout(() => document.body.append("Late words"), 2500); oops();</script>
        """);
    String preview =
        sandbox()
            .services()
            .wire(
                ServiceRequest.named("web")
                    .port(8000)
                    .web(true)
                    .cmd("python3 -m http.server 8000")
                    .build())
            .webUrl();

    Shot phone = shot(ShotRequest.builder().url(preview).mobile(true).waitFor("text=Late words"));
    assertThat(phone.ok()).as(phone.notice()).isTrue();
    assertThat(phone.title()).isEqualTo("Shop");
    assertThat(phone.pageErrors())
        .hasSize(3)
        .anyMatch(error -> error.contains("oops is not defined"))
        .anyMatch(error -> error.contains("404") && error.endsWith("missing.png"))
        .contains("careful");
    assertThat(List.of(phone.width(), phone.height())).containsExactly(780, 1688);
    assertThat(picture("phone", phone).getRGB(400, 400)).isEqualTo(BLUE);

    Shot whole = shot(ShotRequest.builder().fullPage(true).waitFor("#never"));
    assertThat(whole.ok()).isFalse();
    assertThat(whole.notice()).contains("matched nothing");
    assertThat(whole.pageErrors()).contains("careful");
    assertThat(picture("whole", whole).getRGB(400, 2999)).isEqualTo(RED);

    Outcome refused =
        cubby.run("shot", id, "localhost:8001", "-o", folder.resolve("a.png").toString());
    assertThat(refused.stderr()).contains("did not load", "ERR_CONNECTION_REFUSED");
    assertThat(ImageIO.read(folder.resolve("a.png").toFile()).getWidth()).isEqualTo(1280);
  }

  @Test
  void aPageIsLoadedAfreshWithItsLazyImagesPastAnyStuckTab() throws IOException {
    write(
        "index.html",
        "<script src=title.js></script><body style='margin: 0'><div style='height:"
            + " 6000px'></div><img loading=lazy src=red.svg width=99 height=99>");
    write(
        "red.svg",
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 1 1'><rect width='1' height='1'"
            + " fill='red'/></svg>");
    exec(ExecRequest.shell("python3 -m http.server 8000").readyPort(8000));
    ShotRequest.Builder page = ShotRequest.builder().url("localhost:8000").fullPage(true);

    run(
        "echo 'document.title = \"old\"; setTimeout(() => { for (;;); }, 0)' > title.js; touch -d"
            + " '1 year ago' title.js");
    module(
        "import { page } from 'cubby'; await page.goto('http://localhost:8000', { waitUntil:"
            + " 'commit' }); await new Promise(done => setTimeout(done, 1000));");
    assertThat(shot(ShotRequest.builder().target(Target.TAB)).notice()).contains("does not answer");
    write("title.js", "document.title = 'new'");

    Shot fresh = shot(page);
    assertThat(fresh.title()).isEqualTo("new");
    assertThat(fresh.notice()).contains("was closed");
    assertThat(picture("lazy", fresh).getRGB(50, 6050)).isEqualTo(RED);
    assertThat(step(fresh.stepId()).thumbnail()).isTrue();

    module(
        "import { page } from 'cubby'; await page.evaluate('onclick = () => confirm(\"Sure?\"),"
            + " 0');");
    assertThat(sandbox().screen().input(Action.click(600, 400)).pageErrors()).isNull();
    Execution next =
        sandbox().run("import { page } from 'cubby'; console.log(await page.title());");
    assertThat(next.stdout()).isEqualTo("new\n");
    assertThat(next.stderr()).contains("dismissed");
  }

  @Test
  void everyScriptHasRealGlyphs() throws IOException {
    List<String> characters =
        List.of("汉", "字", "あ", "カ", "한", "글", "ع", "ش", "😀", "🚀", "\uDBFF\uDFFD");
    write(
        "fonts.html",
        characters.stream()
            .map(character ->
                "<div style='float: left; width: 100px; height: 100px; font-size: 60px'>"
                    + character
                    + "</div>")
            .collect(Collectors.joining("", "<meta charset=utf-8><body style='margin: 0'>", "")));

    BufferedImage page =
        picture("fonts", shot(ShotRequest.builder().url("file:///workspace/fonts.html")));

    // The last has no glyph in any font, so it shows what a box looks like.
    assertThat(
            IntStream.range(0, characters.size())
                .map(at -> Arrays.hashCode(page.getRGB(at * 100, 0, 100, 100, null, 0, 100))))
        .doesNotHaveDuplicates();
    assertThat(
            IntStream.of(page.getRGB(800, 0, 100, 100, null, 0, 100))
                .filter(rgb -> (rgb >> 16 & 255) - (rgb & 255) > 128))
        .as("the yellow of the emoji")
        .hasSizeGreaterThan(500);
  }

  @Test
  void tallPagesCrashNothingAndTheProfileOutlivesAKilledBrowser() throws IOException {
    write(
        "tall.html",
        "<body style='margin: 0; height: 15000px; background: linear-gradient(red, red 99%, blue"
            + " 99%)'>");
    for (int page = 0; page < 3; page++) {
      Shot tall =
          shot(ShotRequest.builder().url("file:///workspace/tall.html?" + page).fullPage(true));
      assertThat(picture("tall", tall).getRGB(600, 14_999)).isEqualTo(BLUE);
    }
    assertThat(run("tr '\\0' ' ' < /proc/$(pgrep -o chromium)/cmdline")).doesNotContain("dev-shm");
    module(
        "import { page } from 'cubby'; await page.evaluate('localStorage.kept = \"since"
            + " before\"');");
    exec(ExecRequest.shell("chromium --user-data-dir=/root/own about:blank").background(true));
    run(
        "until grep -rqs 'since before' /var/lib/cubby/browser && test -L /root/own/SingletonLock;"
            + " do sleep 0.2; done");

    assertThat(sandbox().diff(null).added()).noneMatch(path -> path.contains("browser/Default"));

    sandbox().park();

    assertThat(
            module(
                "import { page } from 'cubby'; await page.goto('file:///workspace/tall.html');"
                    + " console.log(await page.evaluate('localStorage.kept'));"))
        .isEqualTo("since before");
    assertThat(
            run(
                "chromium --user-data-dir=/root/own --headless --dump-dom"
                    + " file:///workspace/tall.html"))
        .contains("linear-gradient");
  }

  @Test
  void aRecordingIsAnMp4OfTheScreenAndOutlivesTheServer() throws IOException {
    ShotRequest.Builder stop = ShotRequest.builder().record(ShotRequest.Recording.STOP);
    assertThat(refusal(() -> shot(stop)).code()).isEqualTo(ErrorCode.CONFLICT);

    shot(ShotRequest.builder().record(ShotRequest.Recording.START));
    assertThat(shot(ShotRequest.builder().record(ShotRequest.Recording.START)).notice())
        .contains("had begun before");
    run("xsetroot -solid white");
    cubby.restart(TestInstallation.Part.SERVER);
    Artifact film = shot(stop).recording();

    assertThat(film.type()).isEqualTo("video/mp4");
    sandbox().files().write("film.mp4", content(film));
    assertThat(run("ffprobe -v error -show_entries stream=codec_name,width -of csv=p=0 film.mp4"))
        .isEqualTo("h264,1280\n");
    assertThat(
            run("ffmpeg -v error -i film.mp4 -vf scale=1:1 -pix_fmt gray -f rawvideo - | od -An -v"
                    + " -tu1 -w1 | sed -n '1p;$p'")
                .lines()
                .map(brightness -> Integer.parseInt(brightness.strip()) > 200))
        .containsExactly(false, true);
  }

  @Test
  void aSandboxWithNoScreenSaysWhichImageHasOne() {
    String slim = adopt(cubby.client().start(StartRequest.builder().build()).id());

    assertThat(refusal(() -> sandbox(slim).screen().shot()).next()).contains("image default");
    assertThat(shot(ShotRequest.builder().target(Target.TAB)).notice())
        .contains("not open", "whole screen instead");
    assertThat(refusal(() -> shot(ShotRequest.builder().url("javascript:alert(1)"))).code())
        .isEqualTo(ErrorCode.INVALID);
    assertThat(refusal(() -> shot(ShotRequest.builder().size(9000, null))).message())
        .contains("width");
  }

  private Shot shot(ShotRequest.Builder request) {
    return sandbox().screen().shot(request.build());
  }

  private Step step(String stepId) {
    return sandbox().steps(null).steps().stream()
        .filter(step -> step.id().equals(stepId))
        .findFirst()
        .orElseThrow();
  }

  private BufferedImage picture(String name, Shot shot) throws IOException {
    byte[] png = content(shot.artifact());
    Files.write(
        Files.createDirectories(Launcher.CHECKOUT.resolve("acceptance/target/shots"))
            .resolve(name + ".png"),
        png);
    return ImageIO.read(new ByteArrayInputStream(png));
  }
}

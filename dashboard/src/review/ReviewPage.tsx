import { useMutation, useQueryClient } from "@tanstack/react-query";
import { Camera, Check, ExternalLink, ImagePlus, MonitorOff, X } from "lucide-react";
import { lazy, Suspense, useEffect, useRef, useState } from "react";
import { Link, useSearchParams } from "wouter";
import { Doorway } from "../access/Doorway";
import { anywhere, Failure, hasCode, result, type Schemas, signedUrl } from "../api/client";
import { useLive } from "../api/queries";
import { needsApproval, ResumeNotice } from "../inbox/Resume";
import { Button } from "../ui/Button";
import { CopyButton } from "../ui/Copy";
import { useDialog } from "../ui/Dialog";
import { Field, TextField } from "../ui/Form";
import { Logo } from "../ui/Logo";
import { Empty, Loading, Notice, Trouble } from "../ui/Notice";
import { useTitle } from "../ui/Page";
import { When } from "../ui/Time";
import { type Draft, useDraft } from "./draft";
import { Markup } from "./Markup";
import { fromFile, fromFrame, onCanvas } from "./pictures";
import { SIGN_IN, Signature, SignInFirst } from "./Signature";

const LiveScreen = lazy(async () => ({
  default: (await import("../screen/LiveScreen")).LiveScreen,
}));

type Shared = Schemas["SharedReview"];

const MAX_SCREENSHOTS = 6;
/** All but leading this page elsewhere. */
const FRAME_MAY =
  "allow-scripts allow-same-origin allow-forms allow-modals allow-popups allow-downloads";

/** Where a share link leads. It needs no sign-in. */
export default function ReviewPage({ token }: { token: string }) {
  const query = useLive(
    ["shared", token],
    (signal) => anywhere.GET("/v1/shared/{token}", { params: { path: { token } }, signal }),
    { every: 5000 },
  );
  const [draft, setDraft] = useDraft(token);
  const [refusal, setRefusal] = useState<unknown>();
  const [search] = useSearchParams();
  const review = query.data;
  const dead = hasCode(query.error, "ended") || hasCode(query.error, "forbidden");

  // A preview on a port keeps its key in a cookie, which a frame gets only under the same host.
  const elsewhere =
    review?.appUrl?.includes("?") &&
    new URL(review.appUrl).hostname !== location.hostname &&
    review.shareUrl;
  useEffect(() => {
    if (elsewhere && new URL(elsewhere).origin !== location.origin) location.replace(elsewhere);
  }, [elsewhere]);

  if (dead || !review) {
    if (!query.error) return <Loading />;
    return (
      <Doorway title={dead ? "This link does not work" : "Review"}>
        <Trouble error={query.error} retry={dead ? undefined : query.refetch} />
        <Unsent notes={draft.notes} />
      </Doorway>
    );
  }
  if (review.status !== "pending")
    return <Answered review={review} unsent={draft} refusal={refusal} />;
  if (search.has(SIGN_IN)) return <SignInFirst token={token} />;
  return (
    <Pending
      token={token}
      review={review}
      draft={draft}
      setDraft={setDraft}
      onOvertaken={(error) => {
        setRefusal(error);
        query.refetch();
      }}
    />
  );
}

function Unsent({ notes }: { notes: string }) {
  return notes && <TextField label="Your notes, which were not sent" readOnly value={notes} />;
}

function Answered({
  review,
  unsent,
  refusal,
}: {
  review: Shared;
  unsent: Draft;
  refusal: unknown;
}) {
  const { resume } = review;
  const resumes = resume && resume.state !== "stopped";
  return (
    <Doorway
      title={review.status === "approved" ? "Approved" : "Changes requested"}
      about={
        resumes
          ? undefined
          : "An agent that is waiting has the answer now. If its conversation has ended, paste this there."
      }
    >
      {resume && <ResumeNotice of={resume} />}
      <Trouble error={refusal} />
      {!refusal && (unsent.notes || unsent.screenshots.length > 0) && (
        <Notice tone="warning">
          This review was answered while you were writing. The agent gets only the message below.
        </Notice>
      )}
      <CopyButton text={review.message ?? ""} tone={resumes ? undefined : "primary"}>
        Copy message for AI
      </CopyButton>
      <TextField label="The message" readOnly rows={9} value={review.message} />
      <Unsent notes={unsent.notes} />
      {(review.member || needsApproval(review)) && (
        <Link className="button" href="/inbox">
          {review.member ? "Back to the inbox" : "Sign in to approve it"}
        </Link>
      )}
    </Doorway>
  );
}

interface PendingProps {
  token: string;
  review: Shared;
  draft: Draft;
  setDraft(change: (draft: Draft) => Draft): void;
  /** Somebody else's answer came first. */
  onOvertaken(refusal: unknown): void;
}

function Pending({ token, review, draft, setDraft, onOvertaken }: PendingProps) {
  useTitle("Review");
  const show = useDialog();
  const queries = useQueryClient();
  const stage = useRef<HTMLDivElement>(null);
  const picker = useRef<HTMLInputElement>(null);
  // A phone has room for one at a time.
  const [view, setView] = useState<"subject" | "answer">(review.notice ? "answer" : "subject");

  async function capture() {
    const subject = stage.current?.querySelector("iframe, canvas");
    if (subject instanceof HTMLIFrameElement) return fromFrame(subject);
    if (subject instanceof HTMLCanvasElement)
      return onCanvas(subject, subject.width, subject.height);
    throw Failure.invalid("There is nothing to capture.", "Wait until the screen shows.");
  }
  const take = useMutation({
    mutationFn: (file?: File) => (file ? fromFile(file) : capture()),
    onError: () => setView("answer"),
    onSuccess: (picture) =>
      show(
        <Markup
          picture={picture}
          onDone={(added) =>
            setDraft((had) => ({ ...had, screenshots: [...had.screenshots, added] }))
          }
        />,
      ),
  });
  const answer = useMutation({
    mutationFn(verdict: Schemas["Answer"]["verdict"]) {
      const screenshots = draft.screenshots.map(({ image, note }) => ({
        image: image.slice(image.indexOf(",") + 1),
        note,
      }));
      return result(
        anywhere.POST("/v1/shared/{token}/answer", {
          params: { path: { token } },
          body: { ...draft, verdict, screenshots },
        }),
      );
    },
    onError: (error) => hasCode(error, "conflict") && onOvertaken(error),
    onSuccess(answered) {
      setDraft(() => ({ notes: "", author: "", screenshots: [] }));
      queries.setQueryData(["shared", token], answered);
    },
  });
  const full = draft.screenshots.length >= MAX_SCREENSHOTS;
  const captureButton = !review.notice && (
    <Button
      icon={Camera}
      disabled={full}
      busy={take.isPending}
      onClick={() => take.mutate(undefined)}
    >
      Capture
    </Button>
  );
  const sending = (verdict: string) => answer.isPending && answer.variables === verdict;

  return (
    <main className="review" data-view={view}>
      <div className="review-ask">
        <Logo />
        <div>
          <h1>Ready for review</h1>
          {/* biome-ignore lint/a11y/noNoninteractiveTabindex: The keyboard must be able to scroll it. */}
          <p className="prose-line review-what" tabIndex={0}>
            {review.what}
          </p>
        </div>
        {review.appUrl && (
          <a
            className="button quiet square"
            href={review.appUrl}
            target="_blank"
            rel="noreferrer"
            aria-label="Open the app in a new tab"
            title="Open in a new tab"
          >
            <ExternalLink />
          </a>
        )}
      </div>
      <div className="review-stage" ref={stage}>
        {review.notice && <Empty icon={MonitorOff} title="Nothing to try" />}
        {review.appUrl && (
          <iframe
            title="The app under review"
            src={review.appUrl}
            sandbox={FRAME_MAY}
            allow="clipboard-write"
          />
        )}
        {review.whyScreen && <Notice>{review.whyScreen}</Notice>}
        {review.open === "box" && !review.notice && (
          <Suspense>
            <LiveScreen url={signedUrl(`/v1/shared/${token}/screen`)} control />
          </Suspense>
        )}
      </div>
      <section className="review-answer stack" aria-label="Your answer">
        {review.notice && <Notice tone="warning">{review.notice}</Notice>}
        <TextField
          label="Notes"
          rows={6}
          maxLength={10_000}
          placeholder="What works, and what should change?"
          value={draft.notes}
          onChange={({ target: { value } }) => setDraft((had) => ({ ...had, notes: value }))}
        />
        <div className="row">
          <span className="beside-stage">{captureButton}</span>
          <Button icon={ImagePlus} disabled={full} onClick={() => picker.current?.click()}>
            Upload a picture
          </Button>
          <input
            ref={picker}
            type="file"
            accept="image/*"
            hidden
            onChange={({ target }) => {
              if (target.files?.[0]) take.mutate(target.files[0]);
              target.value = "";
            }}
          />
        </div>
        <Trouble error={take.error} />
        {draft.screenshots.length > 0 && (
          <ul className="attached" aria-label="Screenshots">
            {draft.screenshots.map((each, at) => (
              // biome-ignore lint/suspicious/noArrayIndexKey: They have no state, and two can be alike.
              <li key={at}>
                <img src={each.image} alt={`Screenshot ${at + 1}`} />
                <span className="clamp grow">{each.note}</span>
                <Button
                  icon={X}
                  label={`Remove screenshot ${at + 1}`}
                  tone="quiet"
                  small
                  onClick={() =>
                    setDraft((had) => ({ ...had, screenshots: had.screenshots.toSpliced(at, 1) }))
                  }
                />
              </li>
            ))}
          </ul>
        )}
        {!review.member && (
          <Field
            label="Your name"
            placeholder="Optional"
            maxLength={80}
            autoComplete="name"
            value={draft.author}
            onChange={({ target: { value } }) => setDraft((had) => ({ ...had, author: value }))}
          />
        )}
        {review.resume && <ResumeNotice of={review.resume} />}
        <Trouble error={answer.error} />
        <div className="pair">
          <Button
            busy={sending("changes_requested")}
            onClick={() => answer.mutate("changes_requested")}
          >
            Ask for changes
          </Button>
          <Button
            icon={Check}
            tone="primary"
            busy={sending("approved")}
            onClick={() => answer.mutate("approved")}
          >
            Approve
          </Button>
        </div>
        <p className="faint fine">
          <Signature member={review.member} />{" "}
          {review.open === "web" && "The page's errors go along. "}
          {full && `${MAX_SCREENSHOTS} screenshots are the most. `}This link expires{" "}
          <When at={review.expiresAt} />.
        </p>
      </section>
      <div className="review-bar pair">
        {view === "subject" ? (
          <>
            {captureButton}
            <Button tone="primary" onClick={() => setView("answer")}>
              Answer {draft.screenshots.length > 0 && `(${draft.screenshots.length})`}
            </Button>
          </>
        ) : (
          !review.notice && (
            <Button onClick={() => setView("subject")}>
              Back to the {review.open === "web" ? "app" : "screen"}
            </Button>
          )
        )}
      </div>
    </main>
  );
}

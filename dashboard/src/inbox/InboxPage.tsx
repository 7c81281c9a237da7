import {
  Hand,
  Inbox,
  type LucideIcon,
  Megaphone,
  MessageSquare,
  QrCode,
  ShieldQuestion,
  TriangleAlert,
} from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import type { Schemas } from "../api/client";
import { useInbox, useProject } from "../api/project";
import { ShareReview } from "../sandbox/dialogs";
import { Button } from "../ui/Button";
import { Ask, useDialog } from "../ui/Dialog";
import { words } from "../ui/format";
import { Empty, Loaded } from "../ui/Notice";
import { Page, Section } from "../ui/Page";
import { Status } from "../ui/Status";
import { type Column, Table } from "../ui/Table";
import { When } from "../ui/Time";
import { isHeldUp, needsApproval } from "./Resume";

type Review = Schemas["Review"];

/** On this origin, where the member is signed in, and outside the project's paths. */
export const reviewPath = (shareUrl: string) => `~${new URL(shareUrl).pathname}`;

const PAST: Column<Review>[] = [
  {
    title: "Review",
    kind: "wide",
    cell: ({ reportId, sandboxId, what, notes }) => (
      <>
        <Link
          className="row-link clip"
          href={reportId ? `/reports/${reportId}` : `/sandboxes/${sandboxId}`}
        >
          {what}
        </Link>
        <div className="faint clip">{notes}</div>
      </>
    ),
  },
  {
    title: "Outcome",
    cell: ({ status, resume }) => (
      <>
        <Status of={status} />
        {resume && (
          <div className="faint" title={resume.text}>
            Agent: {words(resume.state).toLowerCase()}
          </div>
        )}
      </>
    ),
  },
  {
    title: "By",
    cell: (review) => <div className="clip who">{review.reportId ? authorOf(review) : "–"}</div>,
  },
  { title: "Asked", kind: "number", cell: ({ createdAt }) => <When at={createdAt} /> },
];

export function authorOf({ author, signedIn }: { author?: string; signedIn?: boolean }): string {
  return signedIn ? `${author}` : `Guest${author ? ` “${author}”` : ""}`;
}

export function InboxPage() {
  return (
    <Page title="Inbox" about="What your agents need from you." narrow>
      <Loaded query={useInbox()}>
        {({ takeovers, reviews, feedback }) => {
          const pending = reviews.filter(({ status }) => status === "pending");
          const held = reviews.filter(isHeldUp);
          const past = reviews.filter((each) => each.status !== "pending" && !isHeldUp(each));
          return (
            <>
              {takeovers.length + pending.length + held.length + feedback.length === 0 && (
                <Empty icon={Inbox} title="Nothing waits for you">
                  When an agent asks for a review, or needs you to log in somewhere, it shows here.
                </Empty>
              )}
              {takeovers.map((each) => (
                <Card
                  key={each.takeoverId}
                  icon={Hand}
                  kind="Takeover"
                  about={each}
                  from={each.askedBy}
                  text={each.note ?? "Take over the screen."}
                >
                  <Link className="button primary" href={`/takeovers/${each.takeoverId}`}>
                    Take over
                  </Link>
                </Card>
              ))}
              {pending.map((each) => (
                <ReviewCard key={each.reviewId} review={each} />
              ))}
              {held.map((each) => (
                <Card
                  key={each.reviewId}
                  icon={needsApproval(each) ? ShieldQuestion : TriangleAlert}
                  kind={needsApproval(each) ? "Approval" : "Agent stuck"}
                  about={each}
                  from={authorOf(each)}
                  text={each.notes ?? each.what}
                >
                  <Link className="button primary" href={`/reports/${each.reportId}`}>
                    {needsApproval(each) ? "Read and decide" : "Open report"}
                  </Link>
                  <span className="faint fine">{each.resume?.text}</span>
                </Card>
              ))}
              {feedback.map((each) => (
                <FeedbackCard key={each.feedbackId} feedback={each} />
              ))}
              {past.length > 0 && (
                <Section title="Earlier reviews">
                  <Table
                    label="Earlier reviews"
                    columns={PAST}
                    rows={past}
                    id={({ reviewId }) => reviewId}
                  />
                </Section>
              )}
            </>
          );
        }}
      </Loaded>
    </Page>
  );
}

interface CardProps {
  icon: LucideIcon;
  kind: string;
  about: { sandboxId?: string; sandboxName?: string; project?: string; createdAt: string };
  from: string;
  text: string;
  children: ReactNode;
}

function Card({ icon: Icon, kind, about, from, text, children }: CardProps) {
  const { sandboxId, sandboxName, project, createdAt } = about;
  return (
    <article className="card request" aria-label={kind}>
      <div className="meta">
        <strong>
          <Icon /> {kind}
        </strong>
        {sandboxId && (
          <Link href={`${project ? `~/p/${project}` : ""}/sandboxes/${sandboxId}`}>
            {sandboxName ?? sandboxId}
          </Link>
        )}
        <span>
          from <bdi>{from}</bdi> {project && `in ${project}`}
        </span>
        <When at={createdAt} />
      </div>
      <p className="prose-line">{text}</p>
      <div className="row">{children}</div>
    </article>
  );
}

function ReviewCard({ review }: { review: Review }) {
  const { api } = useProject();
  const show = useDialog();
  const { reviewId, shareUrl } = review;
  const withdraw = (
    <Ask
      title="Withdraw this review?"
      action="Withdraw"
      danger
      run={() => api.DELETE("/v1/reviews/{reviewId}", { params: { path: { reviewId } } })}
    >
      <p>Its link stops working, and the agent gets no answer.</p>
    </Ask>
  );
  return (
    <Card
      icon={MessageSquare}
      kind="Review"
      about={review}
      from={review.askedBy}
      text={review.what}
    >
      {shareUrl && (
        <>
          <Link className="button primary" href={reviewPath(shareUrl)}>
            Open review
          </Link>
          <Button icon={QrCode} onClick={() => show(<ShareReview review={review} />)}>
            Share
          </Button>
          <Button tone="quiet" onClick={() => show(withdraw)}>
            Withdraw
          </Button>
        </>
      )}
      <span className="faint fine">
        Expires <When at={review.expiresAt} />. {review.resume?.text} {review.notice}
      </span>
    </Card>
  );
}

function FeedbackCard({ feedback }: { feedback: Schemas["Feedback"] }) {
  const { api } = useProject();
  const show = useDialog();
  const { feedbackId } = feedback;
  const remove = (
    <Ask
      title="Delete this feedback?"
      action="Delete"
      danger
      run={() => api.DELETE("/v1/feedback/{feedbackId}", { params: { path: { feedbackId } } })}
    >
      <p>It is kept nowhere else.</p>
    </Ask>
  );
  return (
    <Card
      icon={Megaphone}
      kind="Feedback"
      about={feedback}
      from={feedback.from}
      text={feedback.message}
    >
      <Button onClick={() => show(remove)}>Delete</Button>
    </Card>
  );
}

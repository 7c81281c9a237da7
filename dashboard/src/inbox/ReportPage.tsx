import { ChevronLeft } from "lucide-react";
import { Link } from "wouter";
import { useProject } from "../api/project";
import { useLive } from "../api/queries";
import { Entries } from "../sandbox/Logs";
import { CopyButton } from "../ui/Copy";
import { moment } from "../ui/format";
import { Loaded } from "../ui/Notice";
import { Facts, Page, Section } from "../ui/Page";
import { Status } from "../ui/Status";
import { authorOf } from "./InboxPage";
import { Approval, needsApproval, ResumeNotice } from "./Resume";

export function ReportPage({ id }: { id: string }) {
  const { api, urlOf } = useProject();
  const query = useLive(
    ["report", id],
    (signal) => api.GET("/v1/reports/{reportId}", { params: { path: { reportId: id } }, signal }),
    { every: 3000 },
  );
  const report = query.data;
  return (
    <Page
      title="Report"
      narrow
      above={
        <Link className="back" href="/inbox">
          <ChevronLeft /> Inbox
        </Link>
      }
      beside={report && <Status of={report.verdict} />}
      actions={
        report && (
          <CopyButton text={report.message} tone={report.resume ? undefined : "primary"}>
            Copy message for AI
          </CopyButton>
        )
      }
    >
      <Loaded query={query}>
        {({
          what,
          notes,
          screenshots,
          pageErrors,
          sandboxId,
          createdAt,
          acknowledgedAt,
          resume,
          ...by
        }) => (
          <>
            {resume && <ResumeNotice of={resume} />}
            <div className="card">
              <Facts
                of={{
                  Asked: <span className="prose-line">{what}</span>,
                  Sandbox: <Link href={`/sandboxes/${sandboxId}`}>{sandboxId}</Link>,
                  "Written by": `${authorOf(by)}, ${by.signedIn ? "a signed-in member" : "who had the link and was not signed in"}`,
                  Answered: moment(createdAt),
                  "Approved by": resume?.approvedBy,
                  Agent: resume && `${resume.provider} ${resume.nativeId ?? ""}`,
                  Acknowledged: acknowledgedAt && moment(acknowledgedAt),
                }}
              />
            </div>
            {notes && (
              <Section title="Notes">
                <p className="prose-line">{notes}</p>
              </Section>
            )}
            {screenshots.length > 0 && (
              <Section title="Screenshots">
                <div className="gallery">
                  {screenshots.map(({ number, note }) => {
                    const url = urlOf(`/v1/reports/${id}/screenshots/${number}`);
                    return (
                      <figure key={number}>
                        <a href={url} target="_blank" rel="noreferrer">
                          <img src={url} alt={`Screenshot ${number}`} />
                        </a>
                        <figcaption className="prose-line">{note}</figcaption>
                      </figure>
                    );
                  })}
                </div>
              </Section>
            )}
            <Section title="Page errors">
              {pageErrors.length > 0 ? (
                <Entries label="Page errors" entries={pageErrors} />
              ) : (
                <p className="faint">None were reported.</p>
              )}
            </Section>
            {needsApproval({ resume }) && <Approval reportId={id} />}
          </>
        )}
      </Loaded>
    </Page>
  );
}

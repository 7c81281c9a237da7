import { CircleCheck, Clock, Hand } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import type { Schemas } from "../api/client";
import { useProject } from "../api/project";
import { useChange, useLive } from "../api/queries";
import { LiveScreen } from "../screen/LiveScreen";
import { Button } from "../ui/Button";
import { Field, Form } from "../ui/Form";
import { Empty, Loaded, Trouble } from "../ui/Notice";
import { Page } from "../ui/Page";

export default function TakeoverPage({ id }: { id: string }) {
  const { api, may, urlOf } = useProject();
  const params = { path: { takeoverId: id } };
  const query = useLive(["takeover", id], (signal) =>
    api.GET("/v1/takeovers/{takeoverId}", { params, signal }),
  );
  const [message, setMessage] = useState("");
  const handBack = useChange(() =>
    api.POST("/v1/takeovers/{takeoverId}/hand-back", { params, body: { message } }),
  );
  const takeover = query.data;
  const sandbox = takeover && (
    <Link href={`/sandboxes/${takeover.sandboxId}`}>
      {takeover.sandboxName ?? takeover.sandboxId}
    </Link>
  );
  return (
    <Page title="Takeover" beside={sandbox}>
      <Trouble error={handBack.error} />
      <Loaded query={query}>
        {(shown) =>
          shown.status !== "waiting" ? (
            <Over takeover={shown} unsent={handBack.isSuccess ? "" : message} />
          ) : (
            <>
              <div className="card request">
                <div className="meta">
                  <strong>
                    <Hand /> {shown.askedBy} asks
                  </strong>
                </div>
                <p className="prose-line">{shown.note ?? "Take over the screen."}</p>
                {may("write") && (
                  <Form className="row bottom" onValues={() => handBack.mutate()}>
                    <Field
                      label="Message for the agent"
                      placeholder="Such as: I am logged in"
                      maxLength={4000}
                      value={message}
                      onChange={({ target }) => setMessage(target.value)}
                    />
                    <Button type="submit" tone="primary" busy={handBack.isPending}>
                      Hand back
                    </Button>
                  </Form>
                )}
              </div>
              <LiveScreen
                url={urlOf(`/v1/sandboxes/${shown.sandboxId}/screen/live`, {
                  control: may("write"),
                })}
                control={may("write")}
              />
            </>
          )
        }
      </Loaded>
    </Page>
  );
}

function Over({ takeover, unsent }: { takeover: Schemas["Takeover"]; unsent: string }) {
  const done = takeover.status === "handed_back";
  const watch = (
    <Link className="button" href={`/sandboxes/${takeover.sandboxId}`}>
      Go to the sandbox
    </Link>
  );
  return (
    <Empty
      icon={done ? CircleCheck : Clock}
      title={done ? `Handed back by ${takeover.handedBackBy}` : "This takeover has expired"}
      action={watch}
    >
      {done
        ? (takeover.message ?? "The agent can go on.")
        : "Its sandbox has ended, or nobody waited for it any longer."}
      {unsent && unsent.trim() !== takeover.message && ` Your own message was not sent: ${unsent}`}
    </Empty>
  );
}

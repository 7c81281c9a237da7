import { Link } from "wouter";
import { Failure, type Schemas } from "../api/client";
import { useCredits, useProject } from "../api/project";
import { Button } from "../ui/Button";
import { Ask, useDialog } from "../ui/Dialog";
import { Field, type Values } from "../ui/Form";
import { moment } from "../ui/format";
import { Loaded, Notice } from "../ui/Notice";
import { Section, Totals } from "../ui/Page";

export const amount = (credits: number) =>
  credits.toLocaleString(undefined, { maximumFractionDigits: 1 });

/** 1,000 is a thousand to some and one to others, so no comma is guessed at. */
function number(values: Values, name: string): number | undefined {
  const typed = values.text(name);
  if (typed !== undefined && !/^\d+(\.\d+)?$/.test(typed)) {
    throw Failure.invalid(`"${typed}" is no plain number.`, "Write it as 6000 or 2.5.");
  }
  return typed === undefined ? undefined : Number(typed);
}

export function Credits() {
  const { may } = useProject();
  const show = useDialog();
  const query = useCredits();
  const credits = query.data;
  return (
    <div className="card">
      <Section
        title="Credits"
        about="One credit is a minute of a sandbox of size 1. Frozen and parked ones use none."
        actions={
          may("owner") &&
          credits && (
            <>
              {credits.balance !== undefined && (
                <Button onClick={() => show(<AddCredits />)}>Add credits</Button>
              )}
              <Button onClick={() => show(<SetLimits old={credits} />)}>Set limits</Button>
            </>
          )
        }
      >
        <Loaded query={query}>
          {({ balance, used, perMinute, active, maxActive }) => (
            <Totals
              of={{
                Balance: balance === undefined ? "Unlimited" : amount(balance),
                "Used in all": amount(used),
                "Used a minute": amount(perMinute),
                "Active sandboxes": maxActive === undefined ? active : `${active} of ${maxActive}`,
              }}
            />
          )}
        </Loaded>
      </Section>
    </div>
  );
}

export function NoCredits() {
  const { may } = useProject();
  const show = useDialog();
  const recoverBy = useCredits().data?.recoverBy;
  const action = may("owner") ? (
    <Button small onClick={() => show(<AddCredits />)}>
      Add credits
    </Button>
  ) : (
    <Link href="/setup/project">See its use</Link>
  );
  return (
    recoverBy && (
      <Notice tone="warning" action={action}>
        <strong>This project has no credits.</strong> Its sandboxes are parked, and are kept until{" "}
        {moment(recoverBy)}.
      </Notice>
    )
  );
}

export function AddCredits() {
  const { api } = useProject();
  return (
    <Ask
      title="Add credits"
      action="Add"
      run={async (values) => api.POST("/v1/credits", { body: { add: number(values, "add") } })}
    >
      <Field
        label="Credits"
        name="add"
        inputMode="decimal"
        required
        hint="60 run one sandbox of size 1 for an hour."
      />
    </Ask>
  );
}

export function SetLimits({ old }: { old: Schemas["Credits"] }) {
  const { api } = useProject();
  async function run(values: Values) {
    const balance = number(values, "balance");
    const maxActive = number(values, "cap");
    if (maxActive !== undefined && !(Number.isInteger(maxActive) && maxActive > 0))
      throw Failure.invalid("The cap is a whole number from 1.", "For no cap, leave it empty.");
    // The balance has gone on falling while the dialog was open.
    const change =
      balance === old.balance ? {} : balance === undefined ? { unlimited: true } : { balance };
    await api.POST("/v1/credits", { body: { ...change, maxActive: maxActive ?? 0 } });
  }
  return (
    <Ask title="Set limits" action="Save" run={run}>
      <Field
        label="Balance"
        name="balance"
        inputMode="decimal"
        placeholder="Unlimited"
        defaultValue={old.balance}
        hint="When it runs out, sandboxes are parked. They expire 24 hours later, unless you add more."
      />
      <Field
        label="Most active sandboxes"
        name="cap"
        inputMode="numeric"
        placeholder="No cap"
        defaultValue={old.maxActive}
      />
    </Ask>
  );
}

import { Unplug } from "lucide-react";
import type { Schemas } from "../api/client";
import { useProject } from "../api/project";
import { useLive } from "../api/queries";
import { Named } from "../library/Shelf";
import { Button } from "../ui/Button";
import { Ask, useDialog } from "../ui/Dialog";
import { Empty, Loaded } from "../ui/Notice";
import { Section } from "../ui/Page";
import { type Column, Table } from "../ui/Table";
import { When } from "../ui/Time";

export function Apps() {
  const { api, session } = useProject();
  const show = useDialog();
  const query = useLive(["grants"], (signal) => api.GET("/v1/grants", { signal }), { every: 5000 });

  const revoke = ({ id: grantId, app }: Schemas["Grant"]) => (
    <Ask
      title={`Disconnect ${app}?`}
      action="Disconnect"
      danger
      run={() => api.DELETE("/v1/grants/{grantId}", { params: { path: { grantId } } })}
    >
      <p>
        It is refused from its next call, and the links that it made stop working. Its sandboxes
        stay.
      </p>
    </Ask>
  );
  const columns: Column<Schemas["Grant"]>[] = [
    {
      title: "App",
      kind: "wide",
      cell: ({ app, returnsTo, resource }) => (
        <Named
          name={app}
          detail={`At ${returnsTo}, for ${resource === "/" ? "all tools and the REST API" : resource}`}
        />
      ),
    },
    { title: "Member", cell: ({ member }) => <bdi>{member}</bdi> },
    { title: "Scope", cell: ({ scope }) => <span className="chip">{scope}</span> },
    { title: "Refreshed", kind: "number", cell: ({ refreshedAt }) => <When at={refreshedAt} /> },
    {
      title: "Actions",
      kind: "actions",
      cell: (grant) => (
        <Button small onClick={() => show(revoke(grant))}>
          Disconnect
        </Button>
      ),
    },
  ];

  return (
    <Section
      title="Connected apps"
      about="They act for the member who approved them, and need no key."
    >
      <Loaded query={query}>
        {({ grants }) =>
          grants.length === 0 ? (
            <Empty icon={Unplug} title="No apps">
              Add <code>{session.url}/mcp</code> as a connector in ChatGPT or Claude, or run{" "}
              <code>cubby login</code>.
            </Empty>
          ) : (
            <Table label="Connected apps" columns={columns} rows={grants} id={({ id }) => id} />
          )
        }
      </Loaded>
    </Section>
  );
}

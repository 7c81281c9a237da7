import { Camera } from "lucide-react";
import { Link } from "wouter";
import { useProject } from "../api/project";
import { useLive } from "../api/queries";
import { bytes, shortId } from "../ui/format";
import { When } from "../ui/Time";
import { Named, Shelf } from "./Shelf";

export function SnapshotsPage() {
  const { api } = useProject();
  const query = useLive(["snapshots"], (signal) => api.GET("/v1/snapshots", { signal }));
  return (
    <Shelf
      title="Snapshots"
      about="Named copies of a disk, which outlive their sandbox."
      icon={Camera}
      whenEmpty="Save one from a sandbox's More menu, or have an agent name a checkpoint."
      query={{ ...query, data: query.data?.snapshots }}
      name={({ name, id }) => name ?? id}
      source={({ name, id }) => ({ snapshot: name ?? id })}
      removal={{
        scope: "write",
        run: ({ id }, dryRun) =>
          api.DELETE("/v1/snapshots/{snapshot}", {
            params: { path: { snapshot: id }, query: { dryRun } },
          }),
      }}
      columns={[
        {
          title: "Name",
          kind: "wide",
          cell: ({ name, id }) => <Named name={name ?? id} detail={id} />,
        },
        { title: "Image", cell: ({ image }) => <div className="clip who">{image}</div> },
        {
          title: "From",
          cell: ({ sandboxId }) =>
            sandboxId ? <Link href={`/sandboxes/${sandboxId}`}>{shortId(sandboxId)}</Link> : "–",
        },
        {
          title: "Size",
          kind: "number",
          cell: (row) => (row.bytes === undefined ? "–" : bytes(row.bytes)),
        },
        { title: "Created", kind: "number", cell: ({ createdAt }) => <When at={createdAt} /> },
      ]}
    />
  );
}

import { Download, Layers } from "lucide-react";
import { useState } from "react";
import { result, type Schemas } from "../api/client";
import { useProject } from "../api/project";
import { useLive } from "../api/queries";
import { Button } from "../ui/Button";
import { Ask, useDialog } from "../ui/Dialog";
import { Field, type Values } from "../ui/Form";
import { bytes } from "../ui/format";
import { Notice } from "../ui/Notice";
import { When } from "../ui/Time";
import { Named, Shelf } from "./Shelf";

export function ImagesPage() {
  const { api, may } = useProject();
  const show = useDialog();
  const query = useLive(["images"], (signal) => api.GET("/v1/images", { signal }), { every: 5000 });
  return (
    <Shelf
      title="Images"
      about="The root file systems that sandboxes start from."
      icon={Layers}
      whenEmpty="The built-in ones are still being built. Setup's host health says how far they are."
      add={
        may("write") && (
          <Button icon={Download} tone="primary" onClick={() => show(<PullImage />)}>
            Pull image
          </Button>
        )
      }
      query={{ ...query, data: query.data?.images }}
      name={({ name }) => name}
      source={({ name }) => ({ image: name })}
      removal={{
        scope: "write",
        allowed: ({ builtIn }) => !builtIn,
        run: ({ name }, dryRun) =>
          api.DELETE("/v1/images", { params: { query: { name, dryRun } } }),
      }}
      columns={[
        {
          title: "Name",
          kind: "wide",
          cell: ({ name, digest }) => <Named name={name} detail={digest} />,
        },
        { title: "Kind", cell: ({ builtIn }) => (builtIn ? "Built in" : "This project's") },
        { title: "Size", kind: "number", cell: (row) => bytes(row.bytes) },
        { title: "Added", kind: "number", cell: ({ createdAt }) => <When at={createdAt} /> },
      ]}
    />
  );
}

export function PullImage() {
  const { api } = useProject();
  const [progress, setProgress] = useState<Schemas["ImagePull"]>();
  async function run(values: Values) {
    try {
      let pull = await result(
        api.POST("/v1/images/pulls", { body: { name: values.exact("image"), waitSec: 1 } }),
      );
      while (!pull.image) {
        setProgress(pull);
        pull = await result(
          api.GET("/v1/images/pulls/{pullId}", {
            params: { path: { pullId: pull.id }, query: { waitSec: 1 } },
          }),
        );
      }
    } finally {
      setProgress(undefined);
    }
  }
  return (
    <Ask title="Pull image" action="Pull" run={run}>
      <Field
        label="Image"
        name="image"
        required
        placeholder="python:3.13-slim"
        hint="For a registry that needs a login, use cubby image pull."
      />
      {progress && (
        <Notice>
          {bytes(progress.doneBytes)}{" "}
          {progress.totalBytes !== undefined && `of ${bytes(progress.totalBytes)}`} so far. It goes
          on if you close this.
        </Notice>
      )}
    </Ask>
  );
}

import { anywhere, result } from "../api/client";
import { useProject } from "../api/project";
import { remember } from "../api/stored";
import { Ask } from "../ui/Dialog";
import { Field, type Values } from "../ui/Form";

export function ChangePassword() {
  const { refresh } = useProject();
  async function run(values: Values) {
    const body = { current: values.exact("current"), password: values.exact("password") };
    remember("proof", (await result(anywhere.POST("/v1/session/password", { body }))).proof);
    await refresh();
  }
  return (
    <Ask title="Change password" action="Change password" run={run}>
      <Field
        label="Present password"
        name="current"
        type="password"
        autoComplete="current-password"
        required
      />
      <Field
        label="New password"
        name="password"
        type="password"
        autoComplete="new-password"
        required
        hint="At least 8 characters. Your other devices are signed out."
      />
    </Ask>
  );
}

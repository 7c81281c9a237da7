import { useMutation } from "@tanstack/react-query";
import { anywhere } from "../api/client";
import { Button } from "../ui/Button";
import { Field, Form, type Values } from "../ui/Form";
import { Trouble } from "../ui/Notice";
import { Doorway } from "./Doorway";
import { useBegin } from "./session";

export function SignIn() {
  const begin = useBegin();
  const signIn = useMutation({
    mutationFn: (values: Values) =>
      begin(
        anywhere.POST("/v1/session", {
          body: { name: values.exact("name"), password: values.exact("password") },
        }),
      ),
  });
  return (
    <Doorway title="Sign in to Cubby">
      <Form onValues={signIn.mutate}>
        <Field label="Name" name="name" autoComplete="username" required autoFocus />
        <Field
          label="Password"
          name="password"
          type="password"
          autoComplete="current-password"
          required
        />
        <Trouble error={signIn.error} />
        <Button type="submit" tone="primary" busy={signIn.isPending}>
          Sign in
        </Button>
      </Form>
      <p className="faint fine">
        First time here? Open the link that <code>./cubby up</code> printed, or your invitation. For
        a lost password, the owner runs <code>./cubby member reset NAME</code>.
      </p>
    </Doorway>
  );
}

import { headers } from "next/headers";
import { redirect } from "next/navigation";

async function greet(form) {
  "use server";
  const sent = await headers();
  const agree = new URL(sent.get("origin")).host === sent.get("x-forwarded-host");
  redirect(`/?greeted=${form.get("name")}&agree=${agree}`);
}

export default async function Page({ searchParams }) {
  const { greeted, agree } = await searchParams;
  return (
    <form action={greet}>
      <input name="name" aria-label="Name" />
      <button type="submit">Greet</button>
      <p>{greeted && `Hello, ${greeted}: ${agree}`}</p>
    </form>
  );
}

import { BookOpen, KeyRound } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { useProject } from "../api/project";
import { Button } from "../ui/Button";
import { Snippet } from "../ui/Copy";
import { useDialog } from "../ui/Dialog";
import { Segments } from "../ui/Form";
import { Notice } from "../ui/Notice";
import { Section } from "../ui/Page";
import { GUIDES } from "./guides";
import { NewKey } from "./Keys";
import { clientRecipes, programRecipes, type Recipe } from "./snippets";

const PLACEHOLDER = "YOUR_KEY";

export function Connect() {
  const { session, may } = useProject();
  const show = useDialog();
  const [key, setKey] = useState(PLACEHOLDER);
  const create = may("admin") && (
    <Button icon={KeyRound} small onClick={() => show(<NewKey onMade={setKey} />)}>
      Create a key
    </Button>
  );
  return (
    <>
      <Section
        title="Connect ChatGPT or Claude"
        about="Add this URL as a custom connector, then sign in here and approve. No key is needed."
      >
        <Snippet text={`${session.url}/mcp`} name="the connector's URL" />
        {!session.url.startsWith("https:") && (
          <p className="faint fine">
            They call from the internet, so Cubby first needs a public HTTPS address.{" "}
            <Link href="/guides/connect">Set up a tunnel or proxy.</Link>
          </p>
        )}
      </Section>
      {key === PLACEHOLDER ? (
        <Notice action={create}>
          HTTP clients and programs need an API key in place of {PLACEHOLDER}.{" "}
          {create ? "A new one is filled in for you." : "Ask an admin of the project for one."}
        </Notice>
      ) : (
        <Notice tone="warning">
          The snippets hold your new key until you leave this page. It is never shown again.
        </Notice>
      )}
      <Section title="Connect an agent">
        <p className="faint">
          Coding agents run the <Link href="/guides/local">cubby command</Link> on your computer,
          which signs in through your browser and syncs your files.
        </p>
        <Recipes label="MCP client" recipes={clientRecipes(session.url, key)} />
      </Section>
      <Section title="Call it from a program">
        <Recipes label="Language" recipes={programRecipes(session.url, key)} />
      </Section>
      <Section title="Guides">
        <ul className="tiles">
          {Object.entries(GUIDES).map(([name, title]) => (
            <li key={name}>
              <Link className="button" href={`/guides/${name}`}>
                <BookOpen /> {title}
              </Link>
            </li>
          ))}
        </ul>
      </Section>
    </>
  );
}

function Recipes({ label, recipes }: { label: string; recipes: Record<string, Recipe> }) {
  const [chosen, setChosen] = useState(Object.keys(recipes)[0] ?? "");
  const recipe = recipes[chosen];
  const titles = Object.fromEntries(
    Object.entries(recipes).map(([name, { title }]) => [name, title]),
  );
  return (
    <>
      <Segments label={label} options={titles} value={chosen} onChange={setChosen} />
      <p className="faint">{recipe?.how}</p>
      {recipe && <Snippet text={recipe.text} name={`the snippet for ${recipe.title}`} />}
    </>
  );
}

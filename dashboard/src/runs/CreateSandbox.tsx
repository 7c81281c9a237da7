import { useState } from "react";
import { useLocation } from "wouter";
import { result, type Sandbox, type Schemas } from "../api/client";
import { useProject } from "../api/project";
import { IsolationChoice } from "../setup/Isolation";
import { SecretChoice } from "../setup/Secrets";
import { Ask } from "../ui/Dialog";
import { Choice, Field, type Values } from "../ui/Form";

type Source = Pick<Schemas["StartRequest"], "snapshot" | "workspace" | "image" | "environment">;

const PROFILES = { browser: "Browser", standard: "Standard" };
const ABOUT = {
  browser:
    "Chromium and Playwright, started. It does one job at a time, and a cancel or timeout ends it.",
  standard: "A general Linux computer, to build, run and preview in.",
};

/** So that pressing the button again after a lost answer makes no second one. */
export function useRetryKey(): (request: object) => string {
  const [keys] = useState(new Map<string, string>());
  return (request) => {
    const text = JSON.stringify(request);
    if (!keys.has(text)) keys.set(text, crypto.getRandomValues(new Uint32Array(4)).join("-"));
    return keys.get(text) ?? "";
  };
}

export function CreateSandbox({ from }: { from?: Source }) {
  const { api } = useProject();
  const [, navigate] = useLocation();
  const [profile, setProfile] = useState<Sandbox["profile"]>(from ? "standard" : "browser");
  const keyFor = useRetryKey();
  async function run(values: Values) {
    const request = {
      ...from,
      profile,
      isolation: values.exact("isolation") as Sandbox["isolation"],
      name: values.text("name"),
      ttlSeconds: values.time("lifetime", 60),
      idleSeconds: values.time("idle", 60),
      secrets: values.ticked("secrets"),
      checkpoints: true,
      waitSec: 0,
    };
    const { id } = await result(
      api.POST("/v1/sandboxes", { body: { ...request, key: keyFor(request) } }),
    );
    navigate(`/sandboxes/${id}`);
  }
  return (
    <Ask title="Create sandbox" action="Create" run={run}>
      {Object.entries(from ?? {}).map(([kind, name]) => (
        <p key={kind} className="faint">
          With the {kind} <strong>{name}</strong>.
        </p>
      ))}
      <Choice
        label="Profile"
        options={PROFILES}
        value={profile}
        onChange={({ target }) => setProfile(target.value as typeof profile)}
        hint={ABOUT[profile]}
      />
      <IsolationChoice />
      <Field label="Name" name="name" placeholder="Optional" />
      <div className="pair">
        <Field
          label="Lifetime in minutes"
          name="lifetime"
          inputMode="decimal"
          placeholder="No limit"
        />
        <Field
          label="Idle timeout in minutes"
          name="idle"
          inputMode="decimal"
          placeholder="No limit"
        />
      </div>
      <SecretChoice />
    </Ask>
  );
}

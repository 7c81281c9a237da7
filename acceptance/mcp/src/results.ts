/** The fields of results that the tests look at. The clients check the rest against the schemas. */

export interface Sandbox {
  id: string;
  status: string;
  created?: boolean;
  goal: string;
  agent: { state: string; thisConversation: boolean };
  steps: Step[];
  webUrl: string;
  sceneUrl: string;
  limitations?: { name: string }[];
}

export interface Services {
  webUrl: string;
  services: { name: string; state?: string; detail?: string; url: string }[];
}

export interface Entries {
  cursor: string;
  entries: {
    level: string;
    source: string;
    message: string;
    location?: string;
    stack?: string;
    count?: number;
  }[];
}

export interface Step {
  id: string;
  kind: string;
  note?: string;
  ok?: boolean;
  hosts: { host: string; port: number; allowed: boolean }[];
}

export interface Command {
  status: string;
  exitCode?: number;
  stillRunning: boolean;
  ready?: boolean;
  message?: string;
  execId: string;
  bgId?: string;
  stepId: string;
  truncated: boolean;
  stdoutOmittedBytes: number;
  cursor: string;
  stdout: string;
  stderr: string;
}

export interface Problem {
  code: string;
  message: string;
  next: string;
}

export interface Artifact {
  path: string;
  url: string;
  artifactId: string;
  bytes: number;
  sha256: string;
  expiresAt: string;
}

export interface Results {
  sandbox_start: Sandbox;
  sandbox_list: { sandboxes: Sandbox[]; cursor?: string };
  sandbox_status: Sandbox;
  sandbox_exec: Command;
  sandbox_build: Command & { reused: boolean };
  sandbox_procs: Command & {
    more: boolean;
    processes: { execId: string; cmd: string; status: string }[];
  };
  sandbox_files: {
    size: number;
    content: string;
    nextOffset?: number;
    entries: { name: string; type: string; size: number; mode: string }[];
  };
  sandbox_get: Artifact & {
    stillRunning?: boolean;
    exportId?: string;
    artifacts: Artifact[];
    failed: { path: string; problem: Problem }[];
  };
  sandbox_upload: { url: string; path: string; folder: boolean; usage: string };
  sandbox_checkpoint: {
    id: string;
    status: string;
    checkpoints: { id: string; stepId: string }[];
    notice?: string;
    snapshots: { id: string; name: string }[];
    checkpoint: string;
    added: string[];
    modified: string[];
    deleted: string[];
    patch: string;
    wouldLose?: string;
    sandboxes: Sandbox[];
  };
  sandbox_wire: Services & { wouldLose?: string };
  sandbox_publish_version: { snapshot: string };
  sandbox_versions: { versions: { label: string; gitSha?: string }[] };
  sandbox_scene: { value?: unknown; error?: string; url: string };
  sandbox_secrets: { secrets: { name: string; hosts: string[]; injected?: boolean }[] };
  sandbox_environments: { environments: { name: string }[] };
  sandbox_device: { devices: { deviceId: string }[] };
  prompt_sandbox: Command & { sandboxId: string; created: boolean };
  run_sandbox_command: { sandboxId: string; execId: string };
  logs_search: Entries;
  logs_errors: Entries;
  logs_tail: Entries;
  sandbox_takeover: { takeoverId: string; status: string; takeoverUrl: string; message?: string };
  sandbox_review: {
    reviewId: string;
    status: string;
    shareUrl: string;
    open: string;
    notice?: string;
    reportId?: string;
    notes?: string;
    author?: string;
    signedIn?: boolean;
  };
  sandbox_feedback: { feedbackId: string };
  sandbox_stop: { status: string; wouldLose?: string };
}

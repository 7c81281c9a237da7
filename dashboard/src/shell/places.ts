import { Activity, Bot, Braces, Camera, FolderOpen, Inbox, Layers, Settings2 } from "lucide-react";

/** The pages of the navigation, in its groups. */
export const PLACES = [
  [
    { title: "Runs", href: "/", icon: Activity, holds: /^\/($|sandboxes)/ },
    { title: "Inbox", href: "/inbox", icon: Inbox, holds: /^\/(inbox|takeovers|reports)/ },
    { title: "Prompts", href: "/prompts", icon: Bot, holds: /^\/prompts/ },
  ],
  [
    { title: "Snapshots", href: "/snapshots", icon: Camera, holds: /^\/snapshots/ },
    { title: "Workspaces", href: "/workspaces", icon: FolderOpen, holds: /^\/workspaces/ },
    { title: "Images", href: "/images", icon: Layers, holds: /^\/images/ },
    { title: "Environments", href: "/environments", icon: Braces, holds: /^\/environments/ },
  ],
  [{ title: "Setup", href: "/setup", icon: Settings2, holds: /^\/(setup|guides)/ }],
];

package dev.cubby.sdk;

import java.util.List;

/** A project's workspaces, newest first. */
public record WorkspaceList(List<Workspace> workspaces) {}

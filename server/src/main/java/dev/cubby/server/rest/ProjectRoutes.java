package dev.cubby.server.rest;

import dev.cubby.core.Core;
import dev.cubby.core.project.Projects;
import dev.cubby.sdk.HostReport;
import dev.cubby.sdk.Project;
import dev.cubby.sdk.ProjectChange;
import dev.cubby.sdk.ProjectList;
import dev.cubby.sdk.ProjectRequest;
import dev.cubby.sdk.Removal;
import dev.cubby.sdk.TurnOffRequest;
import java.util.List;

/** The routes of projects, and of the machine that they run on. */
final class ProjectRoutes {
  private ProjectRoutes() {}

  static List<Route> of(Core core) {
    Projects projects = core.projects();
    return List.of(
        Route.of(
                "GET /v1/projects",
                "listProjects",
                "List every project for an owner, and otherwise the caller's.")
            .returns(ProjectList.class, call -> projects.list(call.caller())),
        Route.of(
                "POST /v1/projects",
                "createProject",
                "Make a project, or get the one of that name. Needs the scope owner.")
            .body(ProjectRequest.class)
            .returns(
                Project.class,
                call -> projects.create(call.caller(), call.body(ProjectRequest.class))),
        Route.of("GET /v1/project", "getProject", "Describe the caller's project.")
            .returns(Project.class, call -> projects.get(call.caller())),
        Route.of(
                "POST /v1/project",
                "changeProject",
                "Limit its previews to members, or set its webhook or minimum isolation. Needs the"
                    + " scope admin, and owner for the last.")
            .body(ProjectChange.class)
            .returns(
                Project.class,
                call -> projects.change(call.caller(), call.body(ProjectChange.class))),
        Route.of(
                "POST /v1/project/webhook/test",
                "testWebhook",
                "Send an announcement now, and fail if it does not arrive.")
            .returns(
                Project.class,
                call -> {
                  core.handovers().webhooks().test(call.caller());
                  return projects.get(call.caller());
                }),
        Route.of(
                "POST /v1/project/off",
                "turnOffProject",
                "Stop its sandboxes, delete their artifacts and history, and refuse new ones. Needs"
                    + " the scope admin.")
            .body(TurnOffRequest.class)
            .returns(
                Removal.class,
                call ->
                    core.projectSwitch().turnOff(call.caller(), call.body(TurnOffRequest.class))),
        Route.of(
                "POST /v1/project/on",
                "turnOnProject",
                "Let sandboxes start again. notice says if the host is not ready for them.")
            .returns(Project.class, call -> core.projectSwitch().turnOn(call.caller())),
        Route.of(
                "GET /v1/doctor",
                "getHostReport",
                "Check the server's machine, as cubby doctor does.")
            .returns(HostReport.class, call -> core.doctor().examine(call.caller())));
  }
}

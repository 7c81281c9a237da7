package dev.cubby.server.rest;

import dev.cubby.core.preview.Pages;
import dev.cubby.core.service.Services;
import dev.cubby.core.service.Versions;
import dev.cubby.sdk.PublishRequest;
import dev.cubby.sdk.Removal;
import dev.cubby.sdk.SceneRequest;
import dev.cubby.sdk.SceneResult;
import dev.cubby.sdk.ServiceList;
import dev.cubby.sdk.ServiceRequest;
import dev.cubby.sdk.ServiceVersion;
import dev.cubby.sdk.VersionList;
import dev.cubby.sdk.internal.Doc;
import dev.cubby.server.rest.SandboxRoutes.DryRun;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The routes of services, their versions and their pages. */
final class ServiceRoutes {
  private ServiceRoutes() {}

  record Waiting(
      @Doc("Seconds to wait for its command to listen or fail (default 45).")
          @Nullable Double waitSec) {}

  record OfService(@Doc("Only the versions of this service.") @Nullable String service) {}

  static List<Route> of(Services services, Versions versions, Pages pages) {
    return List.of(
        Route.of("GET /v1/sandboxes/{id}/services", "listServices", "List a sandbox's services.")
            .returns(ServiceList.class, call -> services.list(call.caller(), call.sandbox())),
        Route.of(
                "POST /v1/sandboxes/{id}/services",
                "wireService",
                "Add a service, or change the one of that name. What the body leaves out stays as"
                    + " it is.")
            .query(Waiting.class)
            .body(ServiceRequest.class)
            .returns(
                ServiceList.class,
                call ->
                    services.wire(
                        call.caller(),
                        call.sandbox(),
                        call.body(ServiceRequest.class),
                        call.query(Waiting.class).waitSec())),
        Route.of(
                "POST /v1/sandboxes/{id}/services/{service}/restart",
                "restartService",
                "Stop a service's command and start it again.")
            .query(Waiting.class)
            .returns(
                ServiceList.class,
                call ->
                    services.restart(
                        call.caller(),
                        call.sandbox(),
                        call.path("service"),
                        call.query(Waiting.class).waitSec())),
        Route.of(
                "POST /v1/sandboxes/{id}/services/{service}/rotate",
                "rotateService",
                "Give a service a new preview URL. The old one stops working, open connections"
                    + " included.")
            .returns(
                ServiceList.class,
                call -> services.rotate(call.caller(), call.sandbox(), call.path("service"))),
        Route.of(
                "DELETE /v1/sandboxes/{id}/services/{service}",
                "deleteService",
                "Remove a service, and stop its command.")
            .query(DryRun.class)
            .returns(
                Removal.class,
                call ->
                    services.delete(
                        call.caller(),
                        call.sandbox(),
                        call.path("service"),
                        call.query(DryRun.class).isSet())),
        Route.of(
                "POST /v1/sandboxes/{id}/versions",
                "publishVersion",
                "Keep a sandbox's files and one service's command as a version, which other"
                    + " sandboxes can run.")
            .body(PublishRequest.class)
            .returns(
                ServiceVersion.class,
                call ->
                    versions.publish(
                        call.caller(), call.sandbox(), call.body(PublishRequest.class))),
        Route.of(
                "GET /v1/versions",
                "listVersions",
                "List the published versions. Deleting a version's snapshot deletes it.")
            .query(OfService.class)
            .returns(
                VersionList.class,
                call -> versions.list(call.caller(), call.query(OfService.class).service())),
        Route.of(
                "POST /v1/sandboxes/{id}/scene",
                "runScene",
                "Run JavaScript in the preview page that a person opened last. 409 if none is"
                    + " open.")
            .body(SceneRequest.class)
            .returns(
                SceneResult.class,
                call -> pages.scene(call.caller(), call.sandbox(), call.body(SceneRequest.class))));
  }
}

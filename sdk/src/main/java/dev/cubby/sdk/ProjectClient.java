package dev.cubby.sdk;

import java.util.List;
import java.util.Map;

/** The calls on projects. Those that name none mean the key's own. */
public final class ProjectClient {
  private static final Route PROJECTS = Route.of("/v1/projects");
  private static final Route OWN = Route.of("/v1/project");
  private static final Route CREDITS = Route.of("/v1/credits");

  private final Transport transport;

  ProjectClient(Transport transport) {
    this.transport = transport;
  }

  /** For an owner all, and otherwise one. */
  public List<Project> list() {
    return transport.get(PROJECTS, ProjectList.class).projects();
  }

  public Project create(String name) {
    return transport.post(PROJECTS, new ProjectRequest(name), Project.class);
  }

  public Project get() {
    return transport.get(OWN, Project.class);
  }

  public Project change(ProjectChange change) {
    return transport.post(OWN, change, Project.class);
  }

  /** Sends an announcement now, and throws if it does not arrive. */
  public Project testWebhook() {
    return transport.post(OWN.slash("webhook/test"), Map.of(), Project.class);
  }

  /** Stops its sandboxes, and deletes their artifacts and history. */
  public Removal turnOff(TurnOffRequest request) {
    return transport.post(OWN.slash("off"), request, Removal.class);
  }

  public Project turnOn() {
    return transport.post(OWN.slash("on"), Map.of(), Project.class);
  }

  public EgressRules egress() {
    return transport.get(OWN.slash("egress"), EgressRules.class);
  }

  /** Replaces the rules for all of the project's sandboxes, also running ones. */
  public EgressRules setEgress(EgressRules rules) {
    return transport.postAgainIfLost(OWN.slash("egress"), rules, null, EgressRules.class);
  }

  /** For an owner those of every project, and otherwise of one. */
  public List<Credits> credits() {
    return transport.get(CREDITS, CreditsList.class).projects();
  }

  /** Needs the scope owner. */
  public Credits changeCredits(CreditsChange change) {
    return transport.post(CREDITS, change, Credits.class);
  }
}

package dev.cubby.sdk;

import java.time.Duration;
import java.util.Map;

/** The calls on one sandbox's services. */
public final class ServiceClient {
  private final Transport transport;
  private final Route route;

  ServiceClient(Transport transport, Route route) {
    this.transport = transport;
    this.route = route;
  }

  public ServiceList list() {
    return transport.get(route, ServiceList.class);
  }

  /** Adds or changes a service, and waits a while for its command to listen or fail. */
  public ServiceList wire(ServiceRequest request) {
    return transport.post(route, request, ServiceList.class);
  }

  public ServiceList wire(ServiceRequest request, Duration wait) {
    return transport.post(
        route.with("waitSec", wait), request, Durations.seconds(wait), ServiceList.class);
  }

  /** Stops a service's command and starts it again. */
  public ServiceList restart(String service) {
    return transport.post(one(service).slash("restart"), Map.of(), ServiceList.class);
  }

  /** Gives a service a new preview URL. The old one stops working, open connections included. */
  public ServiceList rotate(String service) {
    return transport.post(one(service).slash("rotate"), Map.of(), ServiceList.class);
  }

  /** Removes a service, and stops its command. */
  public Removal delete(String service) {
    return transport.delete(one(service), Removal.class);
  }

  /** Says what {@link #delete} would end. */
  public Removal deleteDryRun(String service) {
    return transport.delete(one(service).with("dryRun", true), Removal.class);
  }

  private Route one(String service) {
    return route.id("service", service);
  }
}

package dev.cubby.worker.oci;

import java.nio.file.Path;

/** The places in the folder from which a runtime starts one container. */
record Bundle(Path folder) {
  Path config() {
    return folder.resolve("config.json");
  }

  Path rootfs() {
    return folder.resolve("rootfs");
  }

  Path sysfs() {
    return folder.resolve("sysfs");
  }

  Path guest() {
    return folder.resolve("guest");
  }

  Path door() {
    return folder.resolve("door");
  }

  Path limits() {
    return folder.resolve("limits");
  }

  /** Where a virtual machine's disk is, since its container's root is the kit. */
  Path disk() {
    return folder.resolve("disk");
  }

  Path devices() {
    return folder.resolve("devices");
  }

  Path device(Path hosts) {
    return devices().resolve(hosts.getFileName());
  }

  Path state() {
    return folder.resolve("state");
  }

  Path log() {
    return folder.resolve("log");
  }

  Path pidFile() {
    return folder.resolve("pid");
  }
}

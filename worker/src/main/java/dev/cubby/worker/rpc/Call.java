package dev.cubby.worker.rpc;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.cubby.core.id.DiskId;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.runtime.SandboxSpec;

/** All that the worker can be asked to do. A call holds ids and numbers, never a path. */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, property = "call")
public sealed interface Call {
  record Start(SandboxSpec spec) implements Call {}

  record Stop(SandboxId id) implements Call {}

  record ListRunning() implements Call {}

  record GetConsumption(SandboxId id) implements Call {}

  record GetCapacity() implements Call {}

  record ListDisks() implements Call {}

  record MeasureDisk(DiskId id) implements Call {}

  record DeleteDisk(DiskId id) implements Call {}

  record ListImages() implements Call {}
}

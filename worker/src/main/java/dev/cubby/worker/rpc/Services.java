package dev.cubby.worker.rpc;

import dev.cubby.core.runtime.Disks;
import dev.cubby.core.runtime.Images;
import dev.cubby.core.runtime.SandboxRuntime;
import java.util.Optional;

/** What answers the calls. */
public record Services(SandboxRuntime runtime, Disks disks, Images images) {
  Optional<?> answer(Call call) {
    return switch (call) {
      case Call.Start start -> Optional.of(runtime.start(start.spec()));
      case Call.Stop stop -> {
        runtime.stop(stop.id());
        yield Optional.empty();
      }
      case Call.ListRunning _ -> Optional.of(runtime.running());
      case Call.GetConsumption get -> runtime.consumption(get.id());
      case Call.GetCapacity _ -> Optional.of(runtime.capacity());
      case Call.ListDisks _ -> Optional.of(disks.list());
      case Call.MeasureDisk measure -> Optional.of(disks.usedBytes(measure.id()));
      case Call.DeleteDisk delete -> {
        disks.delete(delete.id());
        yield Optional.empty();
      }
      case Call.ListImages _ -> Optional.of(images.list());
    };
  }
}

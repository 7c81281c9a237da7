import { useEffect, useState } from "react";
import type { Sandbox } from "../api/client";
import { bytes, count } from "../ui/format";
import { Section } from "../ui/Page";
import { isOver, rests } from "./state";

const SAMPLES = 60;
const MIB = 1 << 20;

interface Sample {
  runtimeMs: number;
  cpuMs: number;
  cpus?: number;
  memory: number;
  disk?: number;
}

/** One for each refresh while the page is open. Runtime is the clock, since it rests with the sandbox. */
function useSamples({ runtimeMs, usage }: Sandbox): Sample[] {
  const [samples, setSamples] = useState<Sample[]>([]);
  const { cpuMs, memoryMiB: memory, diskMiB: disk } = usage ?? {};
  useEffect(() => {
    if (cpuMs === undefined || memory === undefined) return;
    setSamples((earlier) => {
      const last = earlier.at(-1);
      if (last && runtimeMs - last.runtimeMs < 500) return earlier;
      const cpus = last && Math.max(0, (cpuMs - last.cpuMs) / (runtimeMs - last.runtimeMs));
      return [...earlier.slice(1 - SAMPLES), { runtimeMs, cpuMs, cpus, memory, disk }];
    });
  }, [runtimeMs, cpuMs, memory, disk]);
  return samples;
}

export function Resources({ sandbox }: { sandbox: Sandbox }) {
  const { resources, usage, status } = sandbox;
  const samples = useSamples(sandbox);
  const cpus = status === "ready" ? samples.at(-1)?.cpus : undefined;
  const size = (mib?: number) =>
    mib === undefined || isOver(sandbox) ? undefined : mib === 0 ? "0 MiB" : bytes(mib * MIB);
  const series = (name: "cpus" | "memory" | "disk", limit: number) =>
    isOver(sandbox) || (rests(sandbox) && samples.length === 0)
      ? undefined
      : samples.flatMap((sample) => sample[name] ?? []).map((value) => value / limit);
  return (
    <Section title="Resources">
      <Plot
        name="CPU"
        now={
          cpus === undefined
            ? status === "ready"
              ? "…"
              : undefined
            : `${Math.min(100, Math.round((cpus / resources.cpus) * 100))}%`
        }
        limit={count(resources.cpus, "core")}
        shares={series("cpus", resources.cpus)}
      />
      <Plot
        name="Memory"
        now={size(usage?.memoryMiB)}
        limit={bytes(resources.memoryMiB * MIB)}
        shares={series("memory", resources.memoryMiB)}
      />
      <Plot
        name="Disk"
        now={size(usage?.diskMiB) ?? (status === "ready" ? "…" : undefined)}
        limit={bytes(resources.diskMiB * MIB)}
        shares={series("disk", resources.diskMiB)}
      />
      <Plot
        name="Processes"
        now={usage?.processes?.toString()}
        limit={resources.processes.toLocaleString()}
      />
    </Section>
  );
}

/** `shares` are of the limit, the latest last. */
function Plot({
  name,
  now,
  limit,
  shares,
}: {
  name: string;
  now?: string;
  limit: string;
  shares?: number[];
}) {
  const points = (shares?.length === 1 ? [...shares, ...shares] : (shares ?? [])).map(
    (share, at, all) => `${(100 * at) / (all.length - 1)},${95 - 90 * Math.min(1, share)}`,
  );
  return (
    <div className="plot">
      <div className="spread">
        <span className="faint">{name}</span>
        <span>
          {now} <span className={now && "faint"}>{now ? `of ${limit}` : limit}</span>
        </span>
      </div>
      {shares && (
        <svg
          viewBox="0 0 100 100"
          preserveAspectRatio="none"
          role="img"
          aria-label={`${name} over the last ${count(shares.length, "reading")}`}
        >
          <polygon points={`0,100 ${points.join(" ")} 100,100`} />
          <polyline points={points.join(" ")} />
        </svg>
      )}
    </div>
  );
}

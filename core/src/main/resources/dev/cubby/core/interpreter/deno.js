// Makes Deno's kernel behave as a program for Node expects.
{
  const { broadcast } = Deno.jupyter;
  globalThis.require = (await import("node:module")).createRequire(`${Deno.cwd()}/`);

  // The kernel relays only the console, and drops what is written to the streams.
  for (const name of ["stdout", "stderr"]) {
    const decoder = new TextDecoder();
    const write = (bytes) => {
      broadcast("stream", { name, text: decoder.decode(bytes, { stream: true }) });
      return bytes.length;
    };
    Deno[name].writeSync = write;
    Deno[name].write = async (bytes) => write(bytes);
    process[name]._write = (chunk, encoding, done) => {
      write(Buffer.from(chunk, encoding));
      done();
    };
  }

  // The kernel says that it is idle while output is still queued. This follows the last of it.
  Object.defineProperty(globalThis, "cubbyFence", { value: () => broadcast("cubby_fence", {}) });
}

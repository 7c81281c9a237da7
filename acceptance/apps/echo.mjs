// A server that shows what reached it, and answers as it is told. Usage: node echo.mjs [HOST]
import { createServer } from "node:http";
import { brotliCompressSync, deflateRawSync, gzipSync } from "node:zlib";

const packers = { gzip: gzipSync, br: brotliCompressSync, deflate: deflateRawSync };
let streams = 0;

const routes = {
  // The query holds the status and headers, and the body or the file that has it.
  "/say": (response, query) => {
    const text = Buffer.from(query.get("body") ?? "");
    const pack = packers[query.get("Content-Encoding")] ?? ((plain) => plain);
    for (const [name, value] of query) {
      if (/^[A-Z]/.test(name)) response.appendHeader(name, value);
    }
    response.statusCode = Number(query.get("status") ?? 200);
    response.end(pack(text));
  },
  "/stream": (response) => {
    streams++;
    response.on("close", () => streams--);
    response.writeHead(200, { "Content-Type": "text/event-stream" }).write("data: first\n");
  },
  "/streams": (response) => response.end(`${streams}`),
  "/mirror": (response, _, request) => request.pipe(response),
  "/hang-up": (response) => response.destroy(),
  "/exit": () => process.exit(3),
};

const server = createServer(async (request, response) => {
  const [path, query] = request.url.split("?");
  if (routes[path]) return routes[path](response, new URLSearchParams(query), request);
  let body = "";
  for await (const piece of request) body += piece;
  const { method, url, headers } = request;
  console.log(method, url);
  response.setHeader("Content-Type", "application/json");
  response.end(JSON.stringify({ method, url, headers, body, name: process.env.NAME }));
});

server.on("upgrade", (request, socket) => {
  const head = ["HTTP/1.1 101 Switching Protocols", "Connection: Upgrade", "Upgrade: websocket"];
  socket.write([...head, `Seen-Host: ${request.headers.host}`, "", ""].join("\r\n"));
  socket.on("error", () => {}).pipe(socket);
});

server.listen(process.env.PORT, process.argv[2] ?? "127.0.0.1");

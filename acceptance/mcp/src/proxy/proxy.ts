import { once } from "node:events";
import { readFileSync } from "node:fs";
import { request as plainRequest } from "node:http";
import { createServer, request as secureRequest } from "node:https";
import { connect } from "node:net";
import { pipeline } from "node:stream";
import { buffer } from "node:stream/consumers";
import type { TestContext } from "node:test";
import { installation, variable } from "../installation.js";

const { host, hostname, port } = installation.url;
const BEHIND = { host: "127.0.0.1", port: Number(variable("TEST_BEHIND_PORT")) };
const pem = (name: string) => readFileSync(`${variable("TEST_TLS_FOLDER")}/${name}.pem`);

/** Ends TLS for one host name, and passes the Host header and upgrades on. */
export async function startProxy(test: TestContext): Promise<void> {
  const server = createServer({ key: pem("key"), cert: pem("chain") }, (request, response) => {
    if (request.headers.host !== host) return void response.writeHead(421).end();
    const { method, url: path, headers } = request;
    const onward = plainRequest({ ...BEHIND, method, path, headers, agent: false }, (answer) =>
      pipeline(answer, response.writeHead(answer.statusCode ?? 502, answer.rawHeaders), () => {}),
    );
    pipeline(request, onward, (failure) => failure && response.destroy());
  });
  server.on("upgrade", (request, socket) => {
    if (request.headers.host !== host) return void socket.destroy();
    const onward = connect(BEHIND);
    const fields = Object.entries(request.headers).map(([name, value]) => `${name}: ${value}\r\n`);
    onward.write(`GET ${request.url} HTTP/1.1\r\n${fields.join("")}\r\n`);
    pipeline(socket, onward, socket, () => {});
  });
  await once(server.listen(Number(port), "127.0.0.1"), "listening");
  test.after(() => server.close().closeAllConnections());
}

/** As `fetch`, from a machine that can reach nothing but the proxy. */
export async function fetchThroughProxy(url: string | URL, init?: RequestInit): Promise<Response> {
  const asked = new Request(url, init);
  const target = new URL(url);
  const outgoing = secureRequest({
    host: "127.0.0.1",
    port,
    servername: hostname,
    ca: pem("chain"),
    agent: false,
    method: asked.method,
    path: target.pathname + target.search,
    headers: { ...Object.fromEntries(asked.headers), host: target.host },
  });
  outgoing.end(Buffer.from(await asked.arrayBuffer()));
  const [answer] = await once(outgoing, "response");
  const body = await buffer(answer);
  return new Response(body.length > 0 ? body : null, {
    status: answer.statusCode,
    headers: answer.headers,
  });
}

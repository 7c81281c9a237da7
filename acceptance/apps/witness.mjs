// An HTTPS server that remembers the credentials it is sent. It writes none of them down, and
// /seen gives them as hex, so that a search for a value finds only a leak.
import { readFileSync } from "node:fs";
import { createServer } from "node:https";

const seen = [];
const identity = { key: readFileSync("key.pem"), cert: readFileSync("certificate.pem") };

createServer(identity, async (request, response) => {
  if (request.url === "/seen") {
    return response.end(Buffer.from(seen.splice(0).join("\n")).toString("hex"));
  }
  const [scheme, text] = request.headers.authorization?.split(" ") ?? [];
  if (!text) {
    return response.writeHead(401, { "WWW-Authenticate": 'Basic realm="witness"' }).end();
  }
  const credential = scheme === "Basic" ? atob(text) : text;
  seen.push(credential);
  if (request.url === "/silent") response.removeHeader("Connection");
  let length = 0;
  for await (const chunk of request) length += chunk.length;
  // To git, an empty list of references is an empty repository.
  response.end(request.url.startsWith("/git/") ? "" : `${credential} sent ${length}\n`);
}).listen(8443, () => console.log("listening"));

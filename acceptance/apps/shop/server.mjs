// An app that is hard to review: it forbids framing, allows only its own scripts, and needs its cookie.
import { createServer } from "node:http";

const FILES = {
  "/": [
    "text/html",
    `<!doctype html><meta name="viewport" content="width=device-width"><title>Shop</title><link rel="stylesheet" href="/style.css">
<header>Shop</header><main><h1>Teapot</h1><button>Buy</button><p></p></main><footer></footer><script src="/app.js"></script>`,
  ],
  "/style.css": [
    "text/css",
    `body { margin: 0; font: 18px sans-serif } header { position: fixed; inset: 0 0 auto; padding: 14px; background: #24c; color: #fff }
main { height: 120vh; padding: 60px 16px } footer { height: 120vh; background: #2b5 }`,
  ],
  "/app.js": [
    "text/javascript",
    `document.querySelector("button").onclick = async () => {
  document.querySelector("p").textContent = await (await fetch("/buy")).text();
  throw new Error("on purpose: no total");
};`,
  ],
};

createServer((request, response) => {
  const known = request.headers.cookie === "basket=open";
  const [type, body] = FILES[request.url] ?? [
    "text/plain",
    known ? "In the basket: 1" : "No basket",
  ];
  response.writeHead(200, {
    "Content-Type": type,
    "Set-Cookie": "basket=open; SameSite=Lax",
    "X-Frame-Options": "DENY",
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'",
  });
  response.end(body);
}).listen(3000);

import { readFileSync } from "node:fs";
import { createServer } from "node:http";

createServer((request, response) => {
  console.log(request.method, request.url);
  response.end(readFileSync("dist/page.txt"));
}).listen(3000, "127.0.0.1");

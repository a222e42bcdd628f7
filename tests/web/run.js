// Serves page.js on loopback, and opens it in headless Chromium. Usage: node run.js BINDINGS_FOLDER
const { spawn } = require("node:child_process");
const fs = require("node:fs");
const http = require("node:http");
const { text } = require("node:stream/consumers");

const folder = process.argv[2];
const PAGE = '<!doctype html><script type="module" src="/page.js"></script>';
const FILES = {
  "/page.js": [`${__dirname}/page.js`, "text/javascript"],
  "/bevy_buffs_web.js": [`${folder}/bevy_buffs_web.js`, "text/javascript"],
  "/bevy_buffs_web_bg.wasm": [`${folder}/bevy_buffs_web_bg.wasm`, "application/wasm"],
};
let browser;

function finish(failure) {
  if (failure) console.error(`FAILED: ${failure}`);
  browser.kill();
  process.exit(failure ? 1 : 0);
}

const server = http.createServer(async (request, response) => {
  const body = await text(request);
  if (request.url == "/done") finish();
  if (request.url == "/failed") finish(body || "with no message");
  if (request.url == "/ok") console.log(`ok: ${body}`);
  // A sandboxed page has no origin, so it may not use localStorage.
  if (request.url == "/forbidden") response.setHeader("Content-Security-Policy", "sandbox allow-scripts");
  response.setHeader("Access-Control-Allow-Origin", "*");
  response.setHeader("Cache-Control", "no-store");
  const [file, type] = FILES[request.url] ?? [undefined, "text/html"];
  response.setHeader("Content-Type", type);
  // This is the time away.
  const delay = request.url == "/page.js" ? 1000 : 0;
  setTimeout(() => response.end(file ? fs.readFileSync(file) : PAGE), delay);
});

server.listen(0, "127.0.0.1", () => {
  const profile = `${folder}/profile`;
  fs.rmSync(profile, { recursive: true, force: true });
  const flags = [
    "--headless",
    // Its own sandbox does not start as root, as in a container.
    "--no-sandbox",
    "--disable-background-networking",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    `--user-data-dir=${profile}`,
  ];
  browser = spawn("chromium", [...flags, `http://127.0.0.1:${server.address().port}/`], { stdio: "ignore" });
  setTimeout(() => finish("the page did not finish in two minutes"), 120_000);
});

// A real citewell server with an empty data folder.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

const BINARY = process.env.CITEWELL_BINARY ?? fileURLToPath(new URL("../../target/debug/citewell", import.meta.url));

/** The server's address, which it logs once its models are loaded. */
function readyAt(child) {
  let log = "";
  return new Promise((resolve, reject) => {
    child.stderr.on("data", (text) => {
      const ready = /is ready on (http:\/\/[\d.:]+),/.exec((log += text));
      if (ready) resolve(ready[1]);
    });
    child.on("exit", () => reject(new Error(`The server ended:\n${log}`)));
  });
}

export async function startServer() {
  const folder = await mkdtemp(join(tmpdir(), "citewell-browser-"));
  const data = ["--data-dir", folder];
  // Tests go faster than a person, and must not meet the key's rate limit.
  const created = await promisify(execFile)(BINARY, ["keys", "create", "--rpm", "100000", "--json", ...data]);
  const { key } = JSON.parse(created.stdout);
  const options = ["--listen", "127.0.0.1:0", "--allow-address", "127.0.0.1/32", "--log-level", "info"];
  const child = spawn(BINARY, ["serve", ...options, ...data], { stdio: ["ignore", "ignore", "pipe"] });
  const ended = once(child, "exit");
  process.once("exit", () => child.kill());
  const url = await readyAt(child);

  async function api(method, path, body) {
    const headers = { Authorization: `Bearer ${key}`, "Content-Type": "application/json" };
    const response = await fetch(url + path, { method, headers, body: JSON.stringify(body) });
    if (!response.ok) throw new Error(`${method} ${path}: ${await response.text()}`);
    return response.json();
  }

  async function stop() {
    child.kill();
    await ended;
    await rm(folder, { recursive: true });
  }

  return { url, key, api, stop };
}

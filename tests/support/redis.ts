import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";

/** Always true in CI, so that a missing redis-server fails there instead of skipping. */
export const hasRedis = process.env["CI"] === "true" || spawnSync("redis-server", ["--version"]).status === 0;

export interface TestRedis {
  readonly url: string;
  stop(): Promise<void>;
}

// The shell ends the server when its input closes, so even a killed test run leaves none behind.
const SUPERVISE = 'exec 3<&0; redis-server "$@" & server=$!; (cat <&3; kill $server) >/dev/null 2>&1 & wait $server';

/** An empty Redis on loopback. Give the port of a stopped one to bring it back. */
export async function startRedis(options: { port?: number; password?: string } = {}): Promise<TestRedis> {
  const { password = "" } = options;
  const { port, stop } = await startRedisServer(
    (free) => ["--port", `${free}`, "--requirepass", password],
    options.port,
  );
  return { url: `redis://${password && `:${password}@`}127.0.0.1:${port}`, stop };
}

/** A `redis-server` with the arguments that `argsFor` gives for a port. */
export async function startRedisServer(argsFor: (port: number) => string[] | Promise<string[]>, fixedPort?: number) {
  let output = "";
  for (let attempt = 0; attempt < 3; attempt += 1) {
    const port = fixedPort ?? (await freePort());
    const args = [...(await argsFor(port)), "--bind", "127.0.0.1", "--save", ""];
    const shell = spawn("sh", ["-c", SUPERVISE, "sh", ...args], { cwd: tmpdir() });
    const exited = once(shell, "exit");
    const ready = new Promise((resolve) => {
      shell.stderr.on("data", (chunk) => (output += chunk));
      shell.stdout.on("data", (chunk) => {
        output += chunk;
        if (/Ready to accept connections|\+monitor master/.test(output)) resolve("ready");
      });
    });
    if ((await Promise.race([ready, exited])) !== "ready") continue;
    return {
      port,
      stop: async () => {
        shell.stdin.destroy();
        await exited;
      },
    };
  }
  throw new Error(`redis-server did not start:\n${output}`);
}

/** A loopback port on which nothing listens. */
export async function freePort(): Promise<number> {
  const listener = createServer().listen(0, "127.0.0.1");
  await once(listener, "listening");
  const { port } = listener.address() as AddressInfo;
  await once(listener.close(), "close");
  return port;
}

import { execFileSync, spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const BINARY = resolve(ROOT, process.env.FRAMELENS_BINARY ?? "target/debug/framelens");
export const DEMO = resolve(ROOT, process.env.FRAMELENS_DEMO ?? "demo/target/debug/framelens-demo");
export const PROGRAMS = resolve(ROOT, process.env.FRAMELENS_PROGRAMS ?? "target/programs");

/** Runs framelens in a folder of its own, where it sees none of the user's captures or programs. */
export class Shell {
  readonly folder = mkdtempSync(join(tmpdir(), "framelens-"));
  readonly environment: NodeJS.ProcessEnv = {
    ...process.env,
    WAYLAND_DISPLAY: undefined,
    XDG_DATA_HOME: join(this.folder, "data"),
    XDG_CACHE_HOME: join(this.folder, "cache"),
    XDG_CONFIG_HOME: join(this.folder, "config"),
    XDG_RUNTIME_DIR: this.folder,
  };
  private readonly started: ChildProcess[] = [];

  run(...words: string[]): string {
    return execFileSync(BINARY, words, {
      cwd: this.folder,
      env: this.environment,
      encoding: "utf8",
      stdio: "pipe",
      maxBuffer: 1 << 28,
    });
  }

  json<T>(...words: string[]): T {
    return JSON.parse(this.run(...words, "--json"));
  }

  start(...words: string[]) {
    const child = spawn(BINARY, words, {
      cwd: this.folder,
      env: this.environment,
      stdio: ["ignore", "pipe", "ignore"],
    });
    this.started.push(child);
    return child;
  }

  /** Starts the window's server, and gives its address. */
  async serve(...file: string[]): Promise<string> {
    for await (const line of createInterface(this.start("ui", "--no-open", "--port", "0", ...file).stdout)) return line;
    throw new Error("framelens ui printed no address");
  }

  /** Starts the machine ssh:board, with a real sshd, and gives the folder that is its user's home. */
  async startBoard(): Promise<string> {
    const machine = join(this.folder, "machine");
    const words = ["ssh", machine, join(ROOT, "target/sshd"), PROGRAMS];
    const child = spawn(join(ROOT, "tests/remote/machine"), words, { stdio: "ignore" });
    this.started.push(child);
    while (!existsSync(join(machine, "ready"))) {
      if (child.exitCode !== null) throw new Error("the machine did not start: run ./dev test");
      await setTimeout(20);
    }
    this.environment.PATH = `${join(machine, "bin")}:${process.env.PATH}`;
    return join(machine, "root/home/tester");
  }

  async stop() {
    for (const child of this.started.splice(0).reverse()) {
      if (child.kill()) await once(child, "exit");
    }
  }

  async close() {
    await this.stop();
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 5 });
  }
}

// A machine is named as `--on` takes it: local, ssh:HOST or adb:SERIAL.

export const LOCAL = "local";

export type Kind = typeof LOCAL | "ssh" | "adb";

export const kindOf = (machine: string) => machine.split(":", 1)[0] as Kind;

/** Its host or serial. */
export const placeOf = (machine: string) => machine.slice(kindOf(machine).length + 1).trim();

export const titleOf = (machine: string) =>
  machine === LOCAL ? "this machine" : placeOf(machine) || "the Android device";

export const isNamed = (machine: string) => machine === LOCAL || placeOf(machine) !== "";

export const about = (route: string, machine: string) => `${route}?on=${encodeURIComponent(machine)}`;

// How numbers and the API's words are written.

import type { FrameRange, ImageShape, Spread } from "./generated/api";

const grouped = new Intl.NumberFormat("en-GB");

export const count = (value: number) => grouped.format(value);

export const counted = (value: number, one: string, many = `${one}s`) => `${count(value)} ${value === 1 ? one : many}`;

export function bytes(value: number): string {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(value, 1)) / 10));
  const scaled = value / 1024 ** power;
  return `${scaled.toFixed(power > 0 && scaled < 100 ? 1 : 0)} ${["B", "KiB", "MiB", "GiB", "TiB"][power] ?? ""}`;
}

export const milliseconds = (value: number) => `${threeDigits(value)} ms`;

function timeUnit(nanoseconds: number) {
  const power = clamp(Math.floor(Math.log10(Math.max(nanoseconds, 1)) / 3), 0, 3);
  return [1000 ** power, ["ns", "µs", "ms", "s"][power] ?? ""] as const;
}

const threeDigits = (value: number) => value.toFixed(value < 10 ? 2 : value < 100 ? 1 : 0);

export function duration(nanoseconds: number, write: (value: number) => string = threeDigits): string {
  const [scale, unit] = timeUnit(nanoseconds);
  return `${write(nanoseconds / scale)} ${unit}`;
}

export const durationRange = ({ low, high }: Spread) =>
  duration(high, (value) => `${threeDigits((value * low) / (high || 1))}–${threeDigits(value)}`);

/** A value exactly as the command line's JSON has it. */
export const exact = (value: unknown) =>
  value == null ? "–" : typeof value === "object" ? JSON.stringify(value) : String(value);

/** Nine digits tell any two 32-bit floats apart, so by default nothing that a texel or a vertex can hold is lost. */
export const rounded = (value: unknown, digits = 9) =>
  typeof value === "number" && !Number.isInteger(value) ? String(Number(value.toPrecision(digits))) : exact(value);

export const words = (word: string) => word.replaceAll("_", " ");

export const sentence = (word: string) => word.charAt(0).toUpperCase() + words(word.slice(1));

export const formatName = (format: string) => format.replace(/^(VK_FORMAT|GL)_/, "");

export const size = ({ width, height }: { width: number; height: number }) => `${width} × ${height}`;

export function shape(image: ImageShape): string {
  const parts = [
    image.depth > 1 ? `${size(image)} × ${image.depth}` : size(image),
    image.cube && "cube",
    image.layers > (image.cube ? 6 : 1) && `${image.layers} layers`,
    image.mips > 1 && `${image.mips} mips`,
    image.samples > 1 && `${image.samples} samples`,
  ];
  return parts.filter(Boolean).join(", ");
}

export const clamp = (value: number, low: number, high: number) => Math.max(low, Math.min(high, value));

export const frames = ({ first, last }: FrameRange) =>
  first === last ? `frame ${count(first)}` : `frames ${count(first)}–${count(last)}`;

export const baseName = (path: string) => path.slice(path.lastIndexOf("/") + 1);

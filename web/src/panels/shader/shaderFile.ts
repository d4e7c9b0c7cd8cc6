// Reads a shader from the user's file, by the rules that docs/edits.md gives for the command line.

import { bytes as size } from "../../format";
import type { Language, ShaderSource } from "../../generated/api";

/** A draft and its edit must both fit in the browser's storage for the tab. */
const LARGEST_BYTES = 1 << 20;
const SPIRV_MAGIC = 0x07230203;

const EXTENSIONS: [RegExp, Language][] = [
  [/\.(hlsl|fx)$/i, "hlsl"],
  [/\.(spvasm|arb)$/i, "assembly"],
  [/\.(glsl|vert|tesc|tese|geom|task|mesh|frag|comp|vs|fs)$/i, "glsl"],
];

export async function readShader(file: File): Promise<ShaderSource> {
  if (file.size > LARGEST_BYTES)
    throw new Error(`${file.name} is over ${size(LARGEST_BYTES)}. Add it with "framelens edits", and load that.`);
  const bytes = new Uint8Array(await file.arrayBuffer());
  const head = new DataView(bytes.buffer);
  if (bytes.length >= 4 && [true, false].some((little) => head.getUint32(0, little) === SPIRV_MAGIC))
    return { language: "binary", text: btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join("")) };

  const language = EXTENSIONS.find(([pattern]) => pattern.test(file.name))?.[1];
  if (!language) throw new Error(`${file.name} is no SPIR-V binary, and is not named as .glsl, .hlsl or .spvasm is.`);
  const mark = bytes.length >= 2 ? head.getUint16(0) : 0;
  const encoding = mark === 0xfffe ? "utf-16le" : mark === 0xfeff ? "utf-16be" : "utf-8";
  return { language, text: new TextDecoder(encoding).decode(bytes).replace(/\r\n?/g, "\n") };
}

import { useEffect, useMemo } from "preact/hooks";
import type { Bytes } from "./views";

/** An address for an `img`, which lasts as long as the component shows this picture. */
export function usePngAddress(png: Bytes): string {
  const address = useMemo(() => URL.createObjectURL(new Blob([png], { type: "image/png" })), [png]);
  useEffect(() => () => URL.revokeObjectURL(address), [address]);
  return address;
}

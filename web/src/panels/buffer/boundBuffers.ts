import type { BoundBuffer, PipelineState } from "../../generated/api";

export interface BufferUse {
  title: string;
  buffer: BoundBuffer;
}

/** The buffers that an event binds, each range once. */
export function boundBuffers({ shaders, graphics }: PipelineState): BufferUse[] {
  const uses = [
    ...shaders.flatMap(({ descriptors }) =>
      descriptors.map(({ name, set, binding, buffer }) => ({
        use: name || `set ${set ?? 0}, binding ${binding}`,
        buffer,
      })),
    ),
    ...(graphics?.attributes ?? []).map(({ binding, buffer }) => ({ use: `vertices ${binding}`, buffer })),
    { use: "indices", buffer: graphics?.indices },
    ...(graphics?.feedback ?? []).map((buffer, index) => ({ use: `feedback ${index}`, buffer })),
  ];
  const ranges = new Map<string, BufferUse>();
  for (const { use, buffer } of uses) {
    const range = buffer && `${buffer.resource.id} ${buffer.offset}`;
    if (buffer && range && !ranges.has(range)) ranges.set(range, { title: `${use}: ${buffer.resource.name}`, buffer });
  }
  return [...ranges.values()];
}

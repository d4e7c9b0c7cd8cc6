// The boxes of the diagram, and the line that sums up each.

import { counted, sentence, words } from "../../format";
import type { Graphics, PipelineState, Stage } from "../../generated/api";

export type StageId = Stage | "input" | "rasteriser" | "output";

export interface Box {
  id: StageId;
  title: string;
  /** Absent if the event does not use the stage. */
  summary: string | undefined;
}

const TITLES: Partial<Record<StageId, string>> = {
  input: "Vertex input",
  tessellation_control: "Tess. control",
  tessellation_evaluation: "Tess. eval.",
};

export function culling({ rasterizer: { cull_front: front, cull_back: back } }: Graphics): string {
  return front && back ? "Cull both faces" : front ? "Cull front" : back ? "Cull back" : "No culling";
}

function fixedSummary(id: StageId, { graphics, targets }: PipelineState): string | undefined {
  if (!graphics) return undefined;
  if (graphics.fixed_stages?.some((stage) => stage === id)) return "Fixed function";
  if (id === "input") return sentence(graphics.topology);
  if (id === "rasteriser") return graphics.rasterizer.discard ? "Discards all" : culling(graphics);
  if (id !== "output") return undefined;
  const steps = [
    graphics.depth.test && "depth test",
    graphics.stencil && "stencil",
    graphics.blends.some(({ enabled }) => enabled) && "blend",
  ];
  return sentence(words(steps.filter(Boolean).join(", "))) || counted(targets.length, "target");
}

export function boxes(state: PipelineState): Box[] {
  const has = (stage: Stage) => state.shaders.some((shader) => shader.stage === stage);
  const front: StageId[] = has("mesh")
    ? ["task", "mesh"]
    : ["input", "vertex", "tessellation_control", "tessellation_evaluation", "geometry"];
  const ids: StageId[] = state.graphics
    ? [...front, "rasteriser", "fragment", "output"]
    : has("compute")
      ? ["compute"]
      : [];
  return ids.map((id) => ({
    id,
    title: TITLES[id] ?? sentence(id),
    summary: state.shaders.find(({ stage }) => stage === id)?.name ?? fixedSummary(id, state),
  }));
}

import { Box, Download } from "lucide-preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { Answered, Failure } from "../../capture/Answered";
import { useDerivedView, useDownload, usePipelineState, useView } from "../../capture/useView";
import { count, counted, words } from "../../format";
import type { MeshFormat, MeshStage, PipelineState } from "../../generated/api";
import { address, go } from "../../state/address";
import { remembered } from "../../state/remembered";
import { Divider, NumberField, Segments, Spacer, Toolbar } from "../../widgets/controls";
import { DataGrid, useRowsInView } from "../../widgets/DataGrid";
import { Empty } from "../../widgets/Empty";
import { Menu } from "../../widgets/Popover";
import { Split } from "../../widgets/Split";
import { MeshView, type Shading } from "./MeshView";
import { toScene } from "./scene";

const STAGES: Record<MeshStage, string> = {
  input: "Input",
  vertex: "After vertex",
  tessellation: "After tessellation",
  geometry: "After geometry",
  output: "Output",
};
const FILES: [MeshFormat, string][] = [
  ["glb", "Binary glTF"],
  ["gltf", "glTF"],
  ["csv", "CSV"],
];

const pictureShare = remembered("mesh-share", 0.6);

function Mesh({ state: { event, graphics, shaders } }: { state: PipelineState }) {
  const download = useDownload();
  const [wanted, setWanted] = useState<MeshStage>();
  const [wantedInstance, setInstance] = useState(0);
  const [shading, setShading] = useState<Shading>("both");
  const [selection, setSelection] = useState<{ row: number; corner: number; of: string }>();
  const { rows, onShow } = useRowsInView();

  const present = [...shaders.map(({ stage }) => stage), ...(graphics?.fixed_stages ?? [])];
  const has = (stage: string) => present.some((own) => own.startsWith(stage));
  const stages: MeshStage[] = has("mesh")
    ? ["output"]
    : ["input", ...(["vertex", "tessellation", "geometry"] as const).filter(has)];
  // A draw with no attributes has nothing to show before its shader runs.
  const stage = wanted && stages.includes(wanted) ? wanted : graphics?.attributes.length ? stages[0] : stages.at(-1);
  const instances = event.draw?.instances ?? 1;
  const instance = wantedInstance < instances ? wantedInstance : 0;
  const view = { view: "mesh", at: event.id, stage, instance } as const;
  const subject = JSON.stringify(view);

  const viewport = graphics?.viewports[0];
  const screen = {
    aspect: Math.abs(Number(viewport?.width) / Number(viewport?.height)) || 1,
    yIsUp: !!graphics?.clip_space.y_is_up,
  };
  const table = useView({ ...view, rows });
  const drawing = useDerivedView({ ...view, format: "corners" }, ({ corners }, bytes) => ({
    subject,
    scene: toScene(bytes, corners, stage === "input" ? undefined : screen),
  }));
  const scene = drawing.fresh ? drawing.value?.scene : undefined;

  const linked = address.primitive.value;
  useLayoutEffect(() => {
    const corner = Number(linked) * (scene?.corners ?? 0);
    const row = scene?.rows[corner];
    if (row !== undefined) setSelection({ row, corner, of: subject });
  }, [linked, scene, subject]);
  const { row = -1, corner = -1 } = selection?.of === subject ? selection : {};
  const primitive = scene && corner >= 0 ? Math.floor(corner / scene.corners) : undefined;
  const select = (next: { row: number; corner: number }) => (
    go({ primitive: undefined }, { replace: true }),
    setSelection({ ...next, of: subject })
  );

  const mesh = table.value;
  return (
    <>
      <Toolbar label="Mesh">
        <Segments
          label="Stage"
          value={stage}
          options={stages.map((offered) => [offered, STAGES[offered]])}
          onChange={setWanted}
        />
        {instances > 1 && (
          <NumberField label="Instance" width={5} value={instance} max={instances - 1} onChange={setInstance} />
        )}
        {instances > 1 && <span class="dim">of {count(instances)}</span>}
        <Spacer />
        <Segments
          label="Shading"
          value={shading}
          onChange={setShading}
          options={[
            ["both", "Edges"],
            ["solid", "Solid"],
            ["wire", "Wireframe"],
          ]}
        />
        <Menu
          icon={Download}
          label="Save as"
          items={FILES.map(([format, title]) => ({
            title,
            run: () => download({ ...view, format }, `mesh-${event.id}.${format}`),
          }))}
        />
      </Toolbar>
      {table.error ? (
        <Failure error={table.error} />
      ) : (
        <Split share={pictureShare}>
          <Answered query={drawing}>
            {(shown) =>
              shown.scene.rows.length ? (
                <MeshView
                  {...shown}
                  shading={shading}
                  corner={scene ? corner : -1}
                  onPick={(picked) => select({ row: shown.scene.rows[picked] ?? -1, corner: picked })}
                />
              ) : (
                <Empty icon={Box} title="This stage has no positions" />
              )
            }
          </Answered>
          <Answered query={table}>
            {(shown) => (
              <DataGrid
                label="Vertices"
                table={shown}
                selected={row}
                marked={
                  scene && primitive !== undefined
                    ? [...scene.rows.subarray(primitive * scene.corners, (primitive + 1) * scene.corners)]
                    : []
                }
                onSelect={(picked) => select({ row: picked, corner: scene?.rows.indexOf(picked) ?? -1 })}
                onShow={onShow}
              />
            )}
          </Answered>
        </Split>
      )}
      {mesh && (
        <div class="statusbar">
          <span class="clipped">
            {counted(mesh.total_rows, "vertex", "vertices")}, {counted(mesh.primitives, "primitive")} (
            {words(mesh.topology)})
          </span>
          {primitive !== undefined && (
            <>
              <Divider />
              <b>Primitive {count(primitive)}</b>
            </>
          )}
          <Spacer />
          <span class="clipped where-wide">Drag to turn, Shift-drag to move, click to pick</span>
        </div>
      )}
    </>
  );
}

export function MeshPanel() {
  return (
    <Answered query={usePipelineState()}>
      {(state) =>
        state.event.kind === "draw" ? (
          <Mesh state={state} />
        ) : (
          <Empty icon={Box} title="This event draws no mesh">
            <p>Select a draw.</p>
          </Empty>
        )
      }
    </Answered>
  );
}

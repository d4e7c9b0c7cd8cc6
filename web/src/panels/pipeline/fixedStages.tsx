import { Box } from "lucide-preact";
import { amountOf } from "../../capture/eventIds";
import { Link } from "../../capture/links";
import { exact, formatName, sentence, size, words } from "../../format";
import type { Equation, Graphics, PipelineState } from "../../generated/api";
import { Outline } from "../../widgets/Outline";
import { Facts, Section, Table } from "../../widgets/Section";
import { argumentEntries } from "../entries";
import { Images } from "./Images";
import { BufferRange } from "./ShaderStage";
import { culling } from "./stages";

interface Props {
  state: PipelineState;
  graphics: Graphics;
}

const OFF = <span class="dim">Off</span>;
const onOff = (on: boolean) => (on ? "On" : OFF);
const hex = (value: number) => `0x${value.toString(16).toUpperCase().padStart(2, "0")}`;
const between = ([low, high]: readonly unknown[]) => `${exact(low)} to ${exact(high)}`;

export function VertexInput({ state: { event }, graphics }: Props) {
  const { topology, primitive_restart: restart, patch_points: points, indices, attributes, feedback } = graphics;
  const { draw } = event;
  return (
    <>
      <Section
        title="Assembly"
        aside={
          draw && (
            <Link class="button outlined" to={{ panel: "mesh" }}>
              <Box />
              Show the mesh
            </Link>
          )
        }
      >
        <Facts
          of={{
            Topology: sentence(topology),
            "Patch points": points,
            "Primitive restart": onOff(restart),
            Draws: amountOf(event) || undefined,
            [draw?.indexed ? "First index" : "First vertex"]: draw?.first,
            "Base vertex": draw?.indexed && draw.base_vertex,
            "First instance": draw?.first_instance,
            Indices: indices && <BufferRange buffer={indices} />,
          }}
        />
      </Section>
      <Section title="Attributes">
        {attributes.length ? (
          <Table
            head={["Location", "Name", "Format", "Binding", "Offset", "Stride", "Rate", "Buffer"]}
            rows={attributes.map(({ location, name, format, binding, offset, stride, divisor, buffer, source }) => [
              location,
              name ?? <span class="dim">unread</span>,
              formatName(format),
              binding,
              offset,
              stride,
              divisor == null ? "Vertex" : divisor === 1 ? "Instance" : `${divisor} instances`,
              buffer ? (
                <BufferRange buffer={buffer} />
              ) : source ? (
                <span class="dim">From {source}</span>
              ) : (
                <span class="warning">Nothing is bound</span>
              ),
            ])}
          />
        ) : (
          <p class="dim">None: the vertex shader makes its own.</p>
        )}
      </Section>
      {feedback.length > 0 && (
        <Section title="Transform feedback">
          <Table
            head={["Binding", "Buffer"]}
            rows={feedback.map((buffer, index) => [index, <BufferRange buffer={buffer} />])}
          />
        </Section>
      )}
    </>
  );
}

export function Rasteriser({ graphics }: Props) {
  const { rasterizer: raster, multisample, viewports, scissors, more, clip_space: clip } = graphics;
  const bias = raster.depth_bias;
  return (
    <>
      <div class="cards">
        <Section title="Primitives">
          <Facts
            of={{
              Culling: culling(graphics),
              "Front face": raster.front_clockwise ? "Clockwise" : "Anticlockwise",
              "Clip space": `Y ${clip.y_is_up ? "up" : "down"}, depth from ${clip.depth_from_minus_one ? -1 : 0}`,
              "Polygon mode": sentence(raster.polygon_mode),
              "Line width": exact(raster.line_width),
              "Depth clamp": onOff(raster.depth_clamp),
              "Depth bias": bias ? `${exact(bias[0])}, clamp ${exact(bias[1])}, slope ${exact(bias[2])}` : OFF,
              Discard: onOff(raster.discard),
            }}
          />
        </Section>
        <Section title="Multisampling">
          <Facts
            of={{
              Samples: multisample.samples,
              Mask: hex(multisample.mask),
              "Sample shading": multisample.shading == null ? OFF : exact(multisample.shading),
              "Alpha to coverage": onOff(multisample.alpha_to_coverage),
              "Alpha to one": onOff(multisample.alpha_to_one),
            }}
          />
        </Section>
      </div>
      <Section title="Viewports and scissors">
        <Table
          head={["Index", "Origin", "Size", "Depth", "Scissor origin", "Scissor size"]}
          rows={viewports.map(({ x, y, width, height, depth }, index) => {
            const scissor = scissors[index];
            return [
              index,
              `${exact(x)}, ${exact(y)}`,
              `${exact(width)} × ${exact(height)}`,
              between(depth),
              scissor && `${scissor.x}, ${scissor.y}`,
              scissor && size(scissor),
            ];
          })}
        />
      </Section>
      <OwnWords more={more} />
    </>
  );
}

function OwnWords({ more }: Pick<Graphics, "more">) {
  if (!Object.keys(more).length) return null;
  return (
    <Section title="In the API's own words">
      <Outline label="More state" entries={argumentEntries(more)} />
    </Section>
  );
}

/** A stage that has no shader, because the API's own transform, lighting or texturing does its work. */
export function FixedFunction({ state, graphics, samples }: Props & { samples: boolean }) {
  return (
    <>
      {samples && state.inputs.length > 0 && (
        <Section title="Textures">
          <Images at={state.event.id} images={state.inputs} />
        </Section>
      )}
      <OwnWords more={graphics.more} />
    </>
  );
}

function equation({ source, operation, destination }: Equation): string {
  const [from, to] = [`source × ${words(source)}`, `target × ${words(destination)}`];
  const written: Record<string, string> = {
    add: `${from} + ${to}`,
    subtract: `${from} − ${to}`,
    reverse_subtract: `${to} − ${from}`,
  };
  return written[operation] ?? `${words(operation)}(source, target)`;
}

export function Output({ state, graphics }: Props) {
  const { depth, stencil, blends, blend_constants: constants, logic_op: logic, alpha_test: alpha } = graphics;
  return (
    <>
      <Section title="Targets">
        <Images at={state.event.id} images={state.targets} />
      </Section>
      {blends.length > 0 && (
        <Section
          title="Blending"
          aside={
            <span class="dim">
              Constants {constants.map(exact).join(", ")}
              {logic && `; logic operation ${words(logic)}`}
            </span>
          }
        >
          <Table
            head={["Target", "Writes", "Colour", "Alpha"]}
            rows={blends.map(({ enabled, colour, alpha, write_mask: mask }, index) => [
              index,
              mask.toUpperCase() || <span class="warning">Nothing</span>,
              enabled ? equation(colour) : OFF,
              enabled ? equation(alpha) : OFF,
            ])}
          />
        </Section>
      )}
      <Section title="Depth and stencil">
        <Facts
          of={{
            ...(alpha && { "Alpha test": `${sentence(alpha.compare)} ${exact(alpha.reference)}` }),
            "Depth test": depth.test ? sentence(depth.compare) : OFF,
            "Depth write": onOff(depth.write),
            "Depth bounds": depth.bounds ? between(depth.bounds) : OFF,
            "Stencil test": onOff(!!stencil),
          }}
        />
        {stencil && (
          <Table
            head={["Face", "Test", "Reference", "Compare mask", "Write mask", "On fail", "On depth fail", "On pass"]}
            rows={stencil.map((face, index) => [
              index ? "Back" : "Front",
              sentence(face.compare),
              face.reference,
              hex(face.compare_mask),
              hex(face.write_mask),
              ...[face.on_fail, face.on_depth_fail, face.on_pass].map(sentence),
            ])}
          />
        )}
      </Section>
    </>
  );
}

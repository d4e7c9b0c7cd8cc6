import { CornerUpLeft } from "lucide-preact";
import { useState } from "preact/hooks";
import { Link } from "../../capture/links";
import { useView } from "../../capture/useView";
import { count, counted, rounded, sentence } from "../../format";
import type { BoundImage, Fragment, PixelEvent, PixelHistory, Shown, Test } from "../../generated/api";
import { Swatch } from "../texture/Swatch";
import { EventIcon } from "../events/EventIcon";
import { channelNames } from "../texture/TexelBar";
import { placeOfPixel } from "./picked";

const REJECTIONS: Record<Test, string> = {
  depth_clip: "Clipped by depth",
  culling: "Culled",
  scissor: "Outside the scissor",
  sample_mask: "Masked sample",
  discard: "Discarded",
  alpha_to_coverage: "No alpha coverage",
  alpha_test: "Failed alpha test",
  depth_bounds: "Outside depth bounds",
  stencil: "Failed stencil test",
  depth: "Failed depth test",
};
const FRAGMENTS_AT_FIRST = 8;
const MOST_SOURCES = 8;

function Verdict({ passed, rejected_by: test }: Pick<Fragment, "passed" | "rejected_by">) {
  return (
    <span class={`tag ${passed ? "passed" : "failed"}`}>
      {passed ? "Passed" : test ? REJECTIONS[test] : "Rejected"}
    </span>
  );
}

function Values({ image, columns }: { image: Shown; columns: Record<string, readonly unknown[] | null | undefined> }) {
  const names = channelNames(image);
  const shown = Object.entries(columns);
  return (
    <>
      <tr>
        <td />
        {shown.map(([title, value]) => (
          <th key={title}>
            {value && <Swatch value={value} image={image} />} {title}
          </th>
        ))}
      </tr>
      {names.map((name, index) => (
        <tr key={name}>
          <th class={`channel-${name.toLowerCase()}`}>{name}</th>
          {shown.map(([title, value]) => (
            <td key={title} data-value={title}>
              {rounded(value?.[index])}
            </td>
          ))}
        </tr>
      ))}
    </>
  );
}

const pair = (name: string, values: readonly unknown[] | null | undefined) =>
  values && (
    <tr>
      <th>{name}</th>
      <td>{rounded(values[0])}</td>
      <td>{rounded(values[1])}</td>
    </tr>
  );

function FragmentBlock({ event, image, fragment }: { event: string; image: Shown; fragment: Fragment }) {
  const { primitive, front_facing: front, output, after, z } = fragment;
  return (
    <li>
      <div class="heading">
        {primitive == null ? (
          "Fragment"
        ) : (
          <Link to={{ event, panel: "mesh", primitive: String(primitive) }} title="Show it in the mesh">
            Primitive {count(primitive)}
          </Link>
        )}
        {!front && <span class="dim">back face</span>}
        <span class="spacer" />
        <Verdict {...fragment} />
      </div>
      <table class="values">
        <tbody>
          {output &&
            image.aspect === "colour" &&
            (fragment.passed ? (
              <Values image={image} columns={{ Shader: output, Result: after }} />
            ) : (
              <tr>
                <td>
                  <Swatch value={output} image={image} />
                </td>
                <td colSpan={2} title={output.map((value) => rounded(value)).join(", ")}>
                  {output.map((value) => rounded(value, 3)).join(", ")}
                </td>
              </tr>
            ))}
          {fragment.passed ? (
            pair("Z", [z, fragment.depth?.[1]])
          ) : (
            <tr>
              <th>Z</th>
              <td colSpan={2}>
                {rounded(z)}
                {fragment.depth && <span class="dim"> against {rounded(fragment.depth[0])}</span>}
              </td>
            </tr>
          )}
        </tbody>
      </table>
    </li>
  );
}

/** Inputs with the target's shape, as a full-screen pass has. The cause of a wrong pixel is often at the same place in one. */
function Sources({ event, history: { image, x, y } }: { event: string; history: PixelHistory }) {
  const { value, fresh } = useView({ view: "state", at: event });
  const sizeOf = ({ shape, mip }: BoundImage) =>
    [Math.max(1, shape.width >> mip), Math.max(1, shape.height >> mip)] as const;
  const alike = (fresh ? (value?.inputs ?? []) : []).filter((input) => {
    const [width, height] = sizeOf(input);
    return (
      input.resource.id !== image.resource.id && Math.abs((width / height) * (image.height / image.width) - 1) < 0.02
    );
  });
  return (
    <>
      {alike.slice(0, MOST_SOURCES).map((input, index) => {
        const [width, height] = sizeOf(input);
        const pixel = placeOfPixel(
          Math.floor(((x + 0.5) * width) / image.width),
          Math.floor(((y + 0.5) * height) / image.height),
          input,
        );
        return (
          <Link
            key={index}
            class="link source"
            to={{ ...pixel, image: input.resource.id, slot: undefined }}
            title="The history of the same place in an image that this event reads"
          >
            <CornerUpLeft />
            <span class="clipped">Follow into {input.resource.name}</span>
          </Link>
        );
      })}
    </>
  );
}

function Details({ step, history }: { step: PixelEvent; history: PixelHistory }) {
  const { image } = history;
  const [shown, setShown] = useState(FRAGMENTS_AT_FIRST);
  return (
    <div class="step-details">
      <table class="values" aria-label="Change">
        <tbody>
          <Values image={image} columns={{ Before: step.before, After: step.after }} />
          {image.aspect !== "depth" && pair("Z", step.depth)}
          {image.aspect !== "stencil" && pair("S", step.stencil)}
        </tbody>
      </table>
      {step.note && <p class="dim message">{step.note}</p>}
      <Sources event={step.event} history={history} />
      <ol class="fragments" aria-label="Fragments">
        {step.fragments.slice(0, shown).map((fragment, index) => (
          <FragmentBlock key={index} event={step.event} image={image} fragment={fragment} />
        ))}
      </ol>
      {step.fragments.length > shown && (
        <button type="button" class="link" onClick={() => setShown(shown * 4)}>
          Show more of {counted(step.fragments.length, "fragment")}
        </button>
      )}
    </div>
  );
}

interface Props {
  step: PixelEvent;
  history: PixelHistory;
  selected: boolean;
  open: boolean;
  later: boolean;
  onSelect: () => void;
}

/** One event in a pixel's history. */
export function Step({ step, history, selected, open, later, onSelect }: Props) {
  const { image } = history;
  const names = channelNames(image);
  return (
    <li class={`step ${later ? "later" : ""}`} aria-current={selected} data-event={step.event}>
      <button type="button" aria-expanded={open} title={[...step.groups, step.name].join(" › ")} onClick={onSelect}>
        {step.passed ? <Swatch value={step.after} image={image} /> : <span class="swatch none" />}
        <span class="heading">
          <EventIcon kind={step.kind} />
          <span class="clipped grow">{step.groups.at(-1) ?? step.name}</span>
          <span class="dim numeric">{step.event}</span>
        </span>
        <span class="heading outcome">
          {step.passed ? (
            <span class="clipped grow numeric dim">
              {names.map((_, index) => rounded(step.after[index], 3)).join("  ")}
            </span>
          ) : (
            <Verdict {...step} />
          )}
          {step.passed && (
            <span class="dim">
              {step.fragments.length > 1
                ? counted(step.fragments.length, "fragment")
                : sentence(step.role === "storage" || step.role === "clear" ? step.role : step.kind)}
            </span>
          )}
        </span>
      </button>
      {open && <Details step={step} history={history} />}
    </li>
  );
}

import { Code } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { Link, ResourceLink } from "../../capture/links";
import { bytes, count, formatName, words } from "../../format";
import type { BoundBuffer, BoundSampler, BoundShader, Descriptor } from "../../generated/api";
import { Button, Spacer } from "../../widgets/controls";
import { Outline } from "../../widgets/Outline";
import { Section } from "../../widgets/Section";
import { argumentEntries, variableEntries } from "../entries";
import { ImageCard } from "./Images";

const SHOWN_AT_FIRST = 12;

/** Programs fill the spare elements of an array with one placeholder, so elements that hold the same are listed once. */
function withoutRepeats(descriptors: Descriptor[]) {
  const distinct = new Map<string, { descriptor: Descriptor; repeats: number[] }>();
  for (const descriptor of descriptors) {
    const key = JSON.stringify({
      ...descriptor,
      element: null,
      image: descriptor.image && { ...descriptor.image, slot: null },
    });
    const first = distinct.get(key);
    if (first) first.repeats.push(descriptor.element ?? 0);
    else distinct.set(key, { descriptor, repeats: [] });
  }
  return [...distinct.values()];
}

export function BufferRange({ buffer }: { buffer: BoundBuffer }) {
  return (
    <span>
      <ResourceLink resource={buffer.resource} offset={buffer.offset} />
      <span class="dim">
        {" "}
        {bytes(buffer.bytes)} from byte {count(buffer.offset)}
        {buffer.format && `, ${formatName(buffer.format)}`}
      </span>
    </span>
  );
}

function Sampler({ sampler }: { sampler: BoundSampler }) {
  const entry = {
    name: "sampler",
    value: <ResourceLink resource={sampler.resource} />,
    children: () => argumentEntries(sampler.settings),
  };
  return <Outline label="Sampler" entries={[entry]} />;
}

function Binding({ at, descriptor, repeats }: { at: string; descriptor: Descriptor; repeats: number[] }) {
  const { set, binding, element, name, kind, used, writable, image, sampler, buffer, values = [] } = descriptor;
  const title = (
    <>
      <span class="tag numeric" title={set == null ? `Binding ${binding}` : `Set ${set}, binding ${binding}`}>
        {set != null && `${set}.`}
        {binding}
      </span>
      <span class="clipped">
        {name}
        {element != null && `[${element}]`}
      </span>
      {repeats.length > 0 && (
        <span class="tag" title={`Also elements ${repeats.join(", ")}`}>
          and {count(repeats.length)} more
        </span>
      )}
      <span class="dim clipped">{words(kind)}</span>
      {writable && <span class="tag writes">writable</span>}
      {!used && <span class="tag">unused</span>}
    </>
  );
  if (image)
    return (
      <ImageCard at={at} bound={image} title={title}>
        {sampler && <Sampler sampler={sampler} />}
      </ImageCard>
    );
  return (
    <div class="binding">
      <div class="heading">
        {title}
        {buffer && <BufferRange buffer={buffer} />}
      </div>
      {sampler && <Sampler sampler={sampler} />}
      {values.length > 0 && <Outline label={name} entries={variableEntries(values)} />}
      {!buffer && !sampler && !values.length && <span class="warning">Nothing is bound</span>}
    </div>
  );
}

function Bindings({
  title,
  at,
  descriptors,
  cards,
}: {
  title: string;
  at: string;
  descriptors: Descriptor[];
  cards?: boolean;
}): ComponentChildren {
  const [shown, setShown] = useState(SHOWN_AT_FIRST);
  const distinct = withoutRepeats(descriptors);
  if (!distinct.length) return null;
  return (
    <Section title={title} aside={<span class="dim">{count(descriptors.length)}</span>}>
      <div class={cards ? "cards" : "bindings"}>
        {distinct.slice(0, shown).map(({ descriptor, repeats }) => (
          <Binding
            key={[descriptor.set, descriptor.binding, descriptor.name, descriptor.element].join()}
            at={at}
            descriptor={descriptor}
            repeats={repeats}
          />
        ))}
      </div>
      {distinct.length > shown && (
        <button type="button" class="link more" onClick={() => setShown(shown * 4)}>
          Show more of {count(distinct.length)}
        </button>
      )}
    </Section>
  );
}

export function ShaderStage({ at, shader }: { at: string; shader: BoundShader }) {
  const [showUnused, setShowUnused] = useState(false);
  const descriptors = shader.descriptors.filter(({ used }) => used || showUnused);
  const unused = shader.descriptors.filter(({ used }) => !used).length;
  const code = { panel: "shader", shader: shader.stage };
  const constants = [
    ["Uniforms", shader.uniforms ?? []],
    ["Push constants", shader.push_constants],
    ["Specialisation constants", shader.specialization],
  ] as const;
  return (
    <>
      <div class="heading">
        <Link class="link clipped" to={code}>
          {shader.name}
        </Link>
        <span class="dim">
          entry point <code>{shader.entry_point}</code>
        </span>
        <Spacer />
        {unused > 0 && (
          <Button pressed={showUnused} onClick={() => setShowUnused(!showUnused)}>
            Show {count(unused)} unused
          </Button>
        )}
        <Link class="button outlined" to={code}>
          <Code />
          Show the code
        </Link>
      </div>
      <Bindings cards title="Images" at={at} descriptors={descriptors.filter(({ image }) => image)} />
      <Bindings title="Buffers" at={at} descriptors={descriptors.filter(({ image, sampler }) => !image && !sampler)} />
      {constants.map(
        ([title, variables]) =>
          variables.length > 0 && (
            <Section key={title} title={title}>
              <Outline label={title} entries={variableEntries(variables)} />
            </Section>
          ),
      )}
      <Bindings
        cards
        title="Samplers"
        at={at}
        descriptors={descriptors.filter(({ image, sampler }) => !image && sampler)}
      />
      {!descriptors.length && constants.every(([, variables]) => !variables.length) && (
        <p class="dim">This shader reads no images, buffers or constants.</p>
      )}
    </>
  );
}

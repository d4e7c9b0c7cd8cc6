import { Workflow } from "lucide-preact";
import { useState } from "preact/hooks";
import { Answered } from "../../capture/Answered";
import { amountOf } from "../../capture/eventIds";
import { ResourceLink } from "../../capture/links";
import { usePipelineState } from "../../capture/useView";
import type { PipelineState } from "../../generated/api";
import { Spacer } from "../../widgets/controls";
import { Empty } from "../../widgets/Empty";
import { Section } from "../../widgets/Section";
import { FixedFunction, Output, Rasteriser, VertexInput } from "./fixedStages";
import { Images } from "./Images";
import { ShaderStage } from "./ShaderStage";
import { boxes, type StageId } from "./stages";

const FIXED = new Map([
  ["input", VertexInput],
  ["rasteriser", Rasteriser],
  ["output", Output],
]);

function NoPipeline({ state: { event, targets, inputs } }: { state: PipelineState }) {
  if (!targets.length && !inputs.length)
    return (
      <Empty icon={Workflow} title="No pipeline runs at this event">
        <p>Select a draw or a dispatch.</p>
      </Empty>
    );
  return (
    <div class="scroll padded sections">
      <p class="dim">No pipeline runs at this event. Select a draw or a dispatch to see its stages.</p>
      {targets.length > 0 && (
        <Section title="Targets">
          <Images at={event.id} images={targets} />
        </Section>
      )}
      {inputs.length > 0 && (
        <Section title="Inputs">
          <Images at={event.id} images={inputs} />
        </Section>
      )}
    </div>
  );
}

function Pipeline({ state }: { state: PipelineState }) {
  const [wanted, setWanted] = useState<StageId>("fragment");
  const all = boxes(state);
  const used = all.filter(({ summary }) => summary !== undefined).map(({ id }) => id);
  const current = used.includes(wanted) ? wanted : (state.shaders.at(-1)?.stage ?? used[0]);
  if (!current) return <NoPipeline state={state} />;
  const shader = state.shaders.find(({ stage }) => stage === current);
  const Fixed = FIXED.get(current);

  function move(event: KeyboardEvent & { currentTarget: HTMLElement }) {
    const step = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
    const next = step && current && used[used.indexOf(current) + step];
    if (!next) return;
    setWanted(next);
    event.currentTarget.querySelector<HTMLElement>(`[data-stage=${next}]`)?.focus();
  }

  return (
    <>
      <div class="diagram" role="tablist" aria-label="Stages" onKeyDown={move}>
        {all.map(({ id, title, summary }) => (
          <button
            key={id}
            type="button"
            role="tab"
            class={FIXED.has(id) ? "fixed" : "programmable"}
            data-stage={id}
            title={summary ?? "Not used"}
            disabled={summary === undefined}
            tabIndex={id === current ? 0 : -1}
            aria-selected={id === current}
            onClick={() => setWanted(id)}
          >
            <b class="clipped">{title}</b>
            <span class="clipped">{summary ?? "Not used"}</span>
          </button>
        ))}
      </div>
      <div key={current} class="scroll padded sections" role="tabpanel">
        {shader && <ShaderStage at={state.event.id} shader={shader} />}
        {!shader && !Fixed && state.graphics && (
          <FixedFunction state={state} graphics={state.graphics} samples={current === "fragment"} />
        )}
        {Fixed && state.graphics && <Fixed state={state} graphics={state.graphics} />}
      </div>
      <div class="statusbar">
        <span class="clipped">
          {state.event.id} {state.event.name} {amountOf(state.event)}
        </span>
        <Spacer />
        {state.pipeline && (
          <>
            <Workflow aria-label="Pipeline" />
            <ResourceLink resource={state.pipeline} />
          </>
        )}
      </div>
    </>
  );
}

export const PipelinePanel = () => (
  <Answered query={usePipelineState()}>{(state) => <Pipeline state={state} />}</Answered>
);

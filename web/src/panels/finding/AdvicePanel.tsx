import { CircleCheck, Lightbulb, Pencil } from "lucide-preact";
import { EventLink, ResourceLink } from "../../capture/links";
import { useSession } from "../../capture/Session";
import { count, duration } from "../../format";
import type { Finding, FindingKind } from "../../generated/api";
import { Button, Toolbar } from "../../widgets/controls";
import { Empty } from "../../widgets/Empty";
import { Section } from "../../widgets/Section";
import { percent, signed, Verdict } from "../experiment/Change";
import { Caveats } from "../profile/doubts";
import { TaskStatus } from "../profile/TaskStatus";

const MOST_EVENTS = 24;

const TITLES: Record<FindingKind, string> = {
  nan: "NaN",
  unwritten_read: "Read of unwritten contents",
  no_pixels: "Draws that touch no pixel",
  unread_target: "Unread target",
  redundant_binds: "Redundant binds",
  overdraw: "Heavy overdraw",
  no_mips: "Texture without mips",
};

function Found({ finding: { kind, events, resource, summary, evidence, edit, gain } }: { finding: Finding }) {
  const { edits } = useSession();
  return (
    <Section title={TITLES[kind]} aside={resource && <ResourceLink resource={resource} />}>
      <p class={kind === "nan" || kind === "unwritten_read" ? "error" : ""}>{summary}</p>
      <p class="dim">{evidence}</p>
      <p class="cluster">
        {events.slice(0, MOST_EVENTS).map((id) => (
          <EventLink key={id} id={id} />
        ))}
        {events.length > MOST_EVENTS && <span class="dim">and {count(events.length - MOST_EVENTS)} more</span>}
      </p>
      {edit && (
        <p class="cluster">
          <Button icon={Pencil} kind="outlined" label="Add it as an edit" onClick={() => edits.add(edit)}>
            Leave them out
          </Button>
          {gain && <Verdict verdict={gain.verdict} />}
          {gain && `${percent(gain.change_percent.median)}, ${signed(gain.change_ns.median, duration)}`}
        </p>
      )}
    </Section>
  );
}

export function AdvicePanel() {
  const { finder, frame } = useSession();
  const [advice, running] = [finder.advice.result.value, !!finder.advice.running.value];
  const outdated = advice && advice.frame !== frame.value ? `This is of frame ${advice.frame}.` : undefined;
  return (
    <>
      <Toolbar label="Advice">
        <Button icon={Lightbulb} kind="primary" onClick={() => finder.advise()}>
          Look for faults and waste
        </Button>
      </Toolbar>
      <TaskStatus task={finder.advice} outdated={outdated} doing="Searching" />
      {advice ? (
        <div class={`column ${running ? "stale" : ""}`}>
          {advice.findings.length ? (
            <div class="scroll padded sections findings" tabIndex={0}>
              {advice.findings.map((finding, index) => (
                <Found key={index} finding={finding} />
              ))}
            </div>
          ) : (
            <Empty icon={CircleCheck} title="Nothing was found" />
          )}
          <Caveats notes={advice.notes} />
        </div>
      ) : (
        !running && (
          <Empty icon={Lightbulb} title="What is wrong with this frame?">
            <p>
              This looks for NaNs, reads of unwritten images, draws that touch no pixel, unread targets, redundant
              binds, heavy overdraw and large textures without mips.
            </p>
          </Empty>
        )
      )}
    </>
  );
}

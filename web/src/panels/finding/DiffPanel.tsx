import { Equal, FolderOpen, GitCompareArrows } from "lucide-preact";
import { useState } from "preact/hooks";
import { useSession } from "../../capture/Session";
import { baseName, count, counted } from "../../format";
import type { Capture, CaptureList, GpuList } from "../../generated/api";
import { post } from "../../server/client";
import { usePolled } from "../../server/usePolled";
import { FileBrowser } from "../../start/FileBrowser";
import { attempt } from "../../state/notices";
import { Button, Divider, NumberField, Select, Toolbar } from "../../widgets/controls";
import { Empty } from "../../widgets/Empty";
import { Caveats } from "../profile/doubts";
import { TaskStatus } from "../profile/TaskStatus";
import type { Other } from "./Finder";
import { FirstDifference } from "./FirstDifference";

const keyOf = ({ capture, device }: Other) => capture?.id ?? (device ? `on ${device}` : "");

const otherCapture = ({ id, path }: Capture): Other => ({ capture: { id, name: baseName(path) } });

function Choices() {
  const { finder, capture } = useSession();
  const library = usePolled<CaptureList>("captures");
  const gpus = usePolled<GpuList>(`gpus?on=${encodeURIComponent(capture.context.on ?? "local")}`).value?.gpus ?? [];
  const [browsing, setBrowsing] = useState(false);
  const devices = gpus.filter(({ api }) => api === capture.summary?.api).map(({ name }) => ({ device: name }));
  const captures = (library.value?.captures ?? []).filter(({ id }) => id !== capture.id).map(otherCapture);
  const others: Other[] = [{}, ...captures, ...(devices.length > 1 ? devices : [])];
  const title = (other: Other) => other.capture?.name ?? `This capture${other.device ? ` on ${other.device}` : ""}`;
  const add = (path: string) =>
    attempt("It was not opened", async () => {
      finder.choose(otherCapture(await post<Capture>("captures", { path })));
      library.refresh();
    });
  return (
    <Toolbar label="Diff">
      <Button icon={GitCompareArrows} kind="primary" onClick={() => finder.compare()}>
        Compare
      </Button>
      <Select
        label="With"
        value={keyOf(finder.other.value)}
        options={others.map((other) => [keyOf(other), title(other)] as const)}
        onChange={(key) => finder.choose(others.find((other) => keyOf(other) === key) ?? {})}
      />
      <Button icon={FolderOpen} label="Browse for a capture" onClick={() => setBrowsing(true)} />
      <NumberField
        label="Its frame"
        value={finder.otherFrame}
        min={1}
        onChange={(frame) => (finder.against.value = frame)}
      />
      <Divider />
      <NumberField
        label="Tolerance"
        value={finder.tolerance.value}
        fractions
        onChange={(tolerance) => (finder.tolerance.value = tolerance)}
      />
      {browsing && (
        <FileBrowser wanted="capture" start={capture.path} onChoose={add} onClose={() => setBrowsing(false)} />
      )}
    </Toolbar>
  );
}

export function DiffPanel() {
  const { finder, frame } = useSession();
  const [compared, running] = [finder.comparison.result.value, !!finder.comparison.running.value];
  const outdated = compared && compared.frame !== frame.value ? `This is of frame ${compared.frame}.` : undefined;
  return (
    <>
      <Choices />
      <TaskStatus task={finder.comparison} outdated={outdated} doing="Comparing" />
      {compared ? (
        <div class={`column ${running ? "stale" : ""}`}>
          {compared.diff.first_difference ? (
            <FirstDifference compared={compared} first={compared.diff.first_difference} />
          ) : compared.diff.unexplained ? (
            <Empty icon={GitCompareArrows} title={`No event can be named, but ${compared.diff.unexplained}`} />
          ) : (
            <Empty icon={Equal} title="No output differs" />
          )}
          <Caveats notes={compared.diff.notes} />
          <div class="statusbar">
            <span class="clipped">
              {counted(compared.diff.same, "event is", "events are")} given the same, {count(compared.diff.unlike)} not
              · as recorded
            </span>
          </div>
        </div>
      ) : (
        !running && (
          <Empty icon={GitCompareArrows} title="Where do two frames part?">
            <p>
              This finds the first event whose output differs, and its cause: in two frames of this capture, against
              another capture, or on another GPU.
            </p>
          </Empty>
        )
      )}
    </>
  );
}

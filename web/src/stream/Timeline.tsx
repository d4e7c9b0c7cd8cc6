import {
  ArrowLeftToLine,
  ArrowRightToLine,
  ChevronDown,
  ChevronUp,
  GalleryHorizontal,
  Pause,
  Play,
  Scissors,
  SkipBack,
  SkipForward,
  StepBack,
  StepForward,
  X,
} from "lucide-preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { useSession } from "../capture/Session";
import { stepAction } from "../capture/useEventCommands";
import { EditsBadge } from "../edits/EditsBadge";
import { count, frames as written, milliseconds, sentence } from "../format";
import type { FrameTimes } from "../generated/api";
import { ReplayContextMenu } from "../machines/ReplayContextMenu";
import { Rgp } from "../rgp/Rgp";
import { get } from "../server/client";
import { useCommands } from "../state/commands";
import { attempt } from "../state/notices";
import { remembered } from "../state/remembered";
import { Button, Divider, NumberField, Spacer, Toolbar } from "../widgets/controls";
import { CaptureFacts } from "./CaptureFacts";
import { GpuTimesButton } from "./GpuTimes";
import { Player } from "./Player";
import { SaveRange } from "./SaveRange";
import { Track } from "./Track";

const trackShown = remembered("filmstrip", true);

function Transport({ player }: { player: Player }) {
  const { frames, frame } = player;
  const playing = !!player.playing.value;
  const time = player.millisecondsOf(frame);
  const step = (by: number) => () => player.stepTo(player.frame + by);
  const group = "Frames";
  useCommands([
    { group, title: "Play or pause", key: "Space", run: () => player.toggle() },
    { group, title: "Previous frame", key: ",", run: step(-1) },
    { group, title: "Next frame", key: ".", run: step(1) },
    { group, title: "First frame", key: "<", run: step(-Infinity) },
    { group, title: "Last frame", key: ">", run: step(Infinity) },
  ]);
  return (
    <>
      <div class="cluster">
        <Button icon={SkipBack} label="First frame" shortcut="<" onClick={step(-Infinity)} />
        <Button icon={StepBack} label="Previous frame" shortcut="," onClick={step(-1)} />
        <Button
          icon={playing ? Pause : Play}
          kind="primary"
          label={playing ? "Pause" : "Play"}
          shortcut="Space"
          onClick={() => player.toggle()}
        />
        <Button icon={StepForward} label="Next frame" shortcut="." onClick={step(1)} />
        <Button icon={SkipForward} label="Last frame" shortcut=">" onClick={step(Infinity)} />
      </div>
      <NumberField
        label="Frame"
        value={frame}
        min={frames.first}
        max={frames.last}
        width={String(frames.last).length + 1}
        onChange={(to) => player.stepTo(to)}
      />
      <span class="dim frame-facts">
        of {count(frames.last)}
        {time !== undefined && ` · ${milliseconds(time)}`}
      </span>
    </>
  );
}

function Range({ player }: { player: Player }) {
  const [saving, setSaving] = useState(false);
  const marked = player.marked.value;
  const clear = () => (player.marked.value = undefined);
  const group = "Frames";
  useCommands([
    { group, title: "Mark the start of a range", key: "I", run: () => player.mark("first") },
    { group, title: "Mark the end of a range", key: "O", run: () => player.mark("last") },
    { group, title: "Clear the range", run: clear },
    { group, title: "Save frames as a capture", key: "S", run: () => setSaving(true) },
  ]);
  return (
    <>
      <Button
        icon={ArrowLeftToLine}
        label="Mark the start of a range"
        shortcut="I"
        onClick={() => player.mark("first")}
      />
      <Button
        icon={ArrowRightToLine}
        label="Mark the end of a range"
        shortcut="O"
        onClick={() => player.mark("last")}
      />
      <Button
        icon={Scissors}
        label="Save frames as a capture"
        shortcut="S"
        kind={marked && "outlined"}
        onClick={() => setSaving(true)}
      >
        Save {marked ? written(marked) : "frames"}…
      </Button>
      {marked && <Button icon={X} label="Clear the range" onClick={clear} />}
      {saving && (
        <SaveRange range={marked ?? { first: player.frame, last: player.frame }} onClose={() => setSaving(false)} />
      )}
    </>
  );
}

function EventSteps() {
  const session = useSession();
  return (
    <div class="cluster">
      <span class="dim event-label">
        Event <b>{session.selected.value ?? "–"}</b>
      </span>
      <Button icon={ChevronUp} label="Previous action" shortcut="[" onClick={() => stepAction(session, -1)} />
      <Button icon={ChevronDown} label="Next action" shortcut="]" onClick={() => stepAction(session, 1)} />
    </div>
  );
}

export function Timeline() {
  const session = useSession();
  const player = useMemo(() => new Player(session), [session]);
  const several = player.frames.last > player.frames.first;
  useEffect(() => {
    if (several)
      attempt(
        "The frame times cannot be read",
        async () => (player.times.value = await get<FrameTimes>(`${session.route}/frames`)),
      );
    return () => player.close();
  }, [session, player, several]);
  return (
    <section class="timeline" aria-label="Stream">
      <Toolbar label="Frames">
        {several ? <Transport player={player} /> : <span class="lone-frame">{sentence(written(player.frames))}</span>}
        <Divider />
        <EventSteps />
        {several && (
          <>
            <Divider />
            <Range player={player} />
            <GpuTimesButton onStart={() => (trackShown.value = true)} />
          </>
        )}
        <Spacer />
        <EditsBadge />
        <Rgp />
        <ReplayContextMenu />
        <CaptureFacts />
        {several && (
          <Button
            icon={GalleryHorizontal}
            label="Show the filmstrip"
            pressed={trackShown.value}
            onClick={() => (trackShown.value = !trackShown.value)}
          />
        )}
      </Toolbar>
      {several && trackShown.value && <Track player={player} />}
    </section>
  );
}

import { FileX } from "lucide-preact";
import { useEffect, useLayoutEffect, useMemo } from "preact/hooks";
import type { Capture, Summary } from "../generated/api";
import { ReopenContext } from "../machines/ReplayContextMenu";
import { useFinderCommands } from "../panels/finding/useFinderCommands";
import { useProfilerCommands } from "../panels/profile/useProfilerCommands";
import { LaneContext } from "../server/useJob";
import { usePolled } from "../server/usePolled";
import { nameTab } from "../shell/tabs";
import { Timeline } from "../stream/Timeline";
import { Empty } from "../widgets/Empty";
import { Waiting } from "../widgets/Waiting";
import { Dock } from "./Dock";
import { Progress, useLane } from "./PanelFrame";
import { Session, SessionContext, useSession } from "./Session";
import { useEventCommands } from "./useEventCommands";
import { useDerivedView } from "./useView";

/** Keeps the session's list of actions up to date. Every panel waits for it, so this is what opens a frame. */
function FrameOpener() {
  const session = useSession();
  const frame = session.frame.value;
  const { value, error, fresh } = useDerivedView({ view: "events", frame }, (list, _, asked) => ({
    frame: asked.frame,
    list,
  }));
  const failure = fresh ? error : undefined;
  useLayoutEffect(() => {
    if (value) session.opened(value.frame, value.list);
    else session.listed.value = { frame: 0, error: failure };
  }, [session, value, failure]);
  return null;
}

function OpenCapture({ capture, summary }: { capture: Capture; summary: Summary }) {
  const session = useMemo(() => new Session(capture, summary), [capture, summary]);
  const lane = useLane(true);
  useEventCommands(session);
  useProfilerCommands(session);
  useFinderCommands(session);
  return (
    <SessionContext.Provider value={session}>
      <main class="capture" aria-busy={lane.busy}>
        <LaneContext.Provider value={lane}>
          <FrameOpener />
        </LaneContext.Provider>
        <Dock />
        <Timeline />
        <Progress lane={lane} />
      </main>
    </SessionContext.Provider>
  );
}

export function CapturePage({ id }: { id: string }) {
  const { value: capture, error, refresh } = usePolled<Capture>(`captures/${encodeURIComponent(id)}`);
  useEffect(() => capture && nameTab({ capture: id }, capture.name), [id, capture]);
  if (capture?.summary) {
    return (
      <ReopenContext.Provider value={refresh}>
        <OpenCapture key={JSON.stringify(capture.context)} capture={capture} summary={capture.summary} />
      </ReopenContext.Provider>
    );
  }
  return (
    <main class="panel">
      {capture || error ? (
        <Empty icon={FileX} title="This capture cannot be opened">
          <p class="message" role="alert">
            {capture?.problem ?? error?.message}
          </p>
          <a class="link" href="#">
            Go to the library
          </a>
        </Empty>
      ) : (
        <Waiting />
      )}
    </main>
  );
}

import { useEffect } from "preact/hooks";
import type { Session } from "../../capture/Session";
import { useCommands } from "../../state/commands";

export function useFinderCommands({ finder }: Session) {
  useEffect(() => () => finder.close(), [finder]);
  const group = "Finding causes";
  useCommands([
    { group, title: "Compare the frame with another", run: () => finder.compare() },
    { group, title: "Look for faults and waste", run: () => finder.advise() },
  ]);
}

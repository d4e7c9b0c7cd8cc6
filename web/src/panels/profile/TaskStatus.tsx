import { History, TriangleAlert } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import { useSession } from "../../capture/Session";
import { count } from "../../format";
import type { Task } from "../../server/Task";
import { Button } from "../../widgets/controls";

function Seconds() {
  const [seconds, setSeconds] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setSeconds((last) => last + 1), 1000);
    return () => clearInterval(timer);
  }, []);
  return <span class="dim">{seconds > 0 && `${seconds} s`}</span>;
}

interface Props {
  task: Task<unknown>;
  outdated: string | undefined;
  doing?: string;
}

/** One line for a measurement: how far it has come, why it failed, or why its figures are out of date. */
export function TaskStatus({ task, outdated, doing = "Measuring" }: Props) {
  const { frame } = useSession();
  const [reached, share, error] = [task.reached.value, task.share.value, task.error.value];
  if (task.running.value) {
    return (
      <div class="task-status" role="status">
        <span class="spinner" />
        {share === undefined && reached !== undefined && reached < frame.value - 1
          ? `Replaying frame ${count(reached)} of ${count(frame.value)}…`
          : `${doing}…`}
        {share !== undefined && <progress value={share} />}
        <Seconds />
        <Button kind="outlined" onClick={() => task.cancel()}>
          Cancel
        </Button>
      </div>
    );
  }
  if (error) {
    return (
      <div class="task-status error" role="alert">
        <TriangleAlert />
        <span class="message">{error.message}</span>
      </div>
    );
  }
  return outdated ? (
    <div class="task-status warning" role="status">
      <History />
      {outdated}
    </div>
  ) : null;
}

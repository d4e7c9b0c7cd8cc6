import { Cpu, Monitor, Server, Smartphone, Sparkles } from "lucide-preact";
import { createContext } from "preact";
import { useContext, useState } from "preact/hooks";
import { useSession } from "../capture/Session";
import type { GpuList, ReplayContext } from "../generated/api";
import { post } from "../server/client";
import { usePolled } from "../server/usePolled";
import { useCommands } from "../state/commands";
import { attempt } from "../state/notices";
import { Button } from "../widgets/controls";
import { Dialog } from "../widgets/Dialog";
import { Mistake } from "../widgets/Mistake";
import { Waiting } from "../widgets/Waiting";
import { MachinePicker } from "./MachinePicker";
import { about, isNamed, kindOf, titleOf } from "./names";
import { Option } from "./Option";

const ICONS = { local: Monitor, ssh: Server, adb: Smartphone };
const TITLE = "Choose where to replay";

/** Opens the capture anew, so that no panel keeps an answer from another GPU. */
export const ReopenContext = createContext<() => void>(() => undefined);

function Gpus({ on, onChoose }: { on: string; onChoose: (context: ReplayContext) => void }) {
  const { capture, summary } = useSession();
  const { value: list, error, refresh } = usePolled<GpuList>(about("gpus", on));
  if (!list && !error) return <Waiting />;
  const gpus = list?.gpus.filter(({ api }) => api === summary.api) ?? [];
  if (!gpus.length) {
    const lack = [`There is no GPU for this capture's API on ${titleOf(on)}.`, ...(list?.problems ?? [])];
    return (
      <>
        <Mistake error={error ?? new Error(lack.join("\n"))} />
        <Button kind="outlined" onClick={refresh}>
          Try again
        </Button>
      </>
    );
  }
  const option = (device: string | null) => ({
    chosen: on === capture.context.on && device === (capture.context.device ?? null),
    onChoose: () => onChoose({ on, device }),
  });
  return (
    <div class="labelled">
      GPU
      <div class="options" role="group" aria-label="GPUs">
        <Option icon={Sparkles} title="Automatic" hint="The one that recorded, if it is there" {...option(null)} />
        {gpus.map(({ name, software }, index) => (
          <Option key={index} icon={Cpu} title={name} hint={software && "A software driver"} {...option(name)} />
        ))}
      </div>
    </div>
  );
}

function Chooser({ onClose }: { onClose: () => void }) {
  const { capture, route } = useSession();
  const reopen = useContext(ReopenContext);
  const [on, setOn] = useState(capture.context.on);
  function choose(context: ReplayContext) {
    onClose();
    attempt("The replay was not moved", () => post(`${route}/context`, context).then(reopen));
  }
  return (
    <Dialog title={TITLE} onClose={onClose}>
      <div class="form">
        <MachinePicker value={on} onChange={setOn} />
        {isNamed(on) && <Gpus key={on} on={on} onChoose={choose} />}
        {on === "ssh:" && <p class="hint">Press Enter to connect. Your ssh must get in without a password.</p>}
      </div>
    </Dialog>
  );
}

export function ReplayContextMenu() {
  const { on, device } = useSession().capture.context;
  const [open, setOpen] = useState(false);
  useCommands([{ group: "Window", title: TITLE, run: () => setOpen(true) }]);
  return (
    <>
      <Button class="replay-context" icon={ICONS[kindOf(on)]} label={TITLE} onClick={() => setOpen(true)}>
        <span class="clipped">{`On ${titleOf(on)}${device ? ` · ${device}` : ""}`}</span>
      </Button>
      {open && <Chooser onClose={() => setOpen(false)} />}
    </>
  );
}

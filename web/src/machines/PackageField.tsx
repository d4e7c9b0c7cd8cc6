import { AppWindow, LayoutGrid } from "lucide-preact";
import { useState } from "preact/hooks";
import type { PackageList } from "../generated/api";
import { usePolled } from "../server/usePolled";
import { Button } from "../widgets/controls";
import { Dialog } from "../widgets/Dialog";
import { Mistake } from "../widgets/Mistake";
import { Waiting } from "../widgets/Waiting";
import { about, titleOf } from "./names";
import { Option } from "./Option";

interface Props {
  on: string;
  value: string;
  onInput: (app: string) => void;
}

function Packages({ on, value, onInput, onClose }: Props & { onClose: () => void }) {
  const { value: list, error } = usePolled<PackageList>(about("packages", on));
  return (
    <Dialog title={`Choose an app on ${titleOf(on)}`} onClose={onClose}>
      <div class="form">
        {error ? <Mistake error={error} /> : !list && <Waiting />}
        <div class="options" role="group" aria-label="Apps">
          {list?.packages.map((name) => (
            <Option
              key={name}
              icon={AppWindow}
              title={name}
              chosen={name === value}
              onChoose={() => (onInput(name), onClose())}
            />
          ))}
        </div>
        {list && <p class="hint">Android lets only debuggable apps be recorded, so no others are listed.</p>}
      </div>
    </Dialog>
  );
}

export function PackageField(props: Props) {
  const [browsing, setBrowsing] = useState(false);
  return (
    <div class="path-field">
      <input
        aria-label="App"
        placeholder="PACKAGE or PACKAGE/ACTIVITY"
        spellcheck={false}
        value={props.value}
        onInput={(event) => props.onInput(event.currentTarget.value)}
      />
      <Button icon={LayoutGrid} kind="outlined" label="Browse for an app" onClick={() => setBrowsing(true)} />
      {browsing && <Packages {...props} onClose={() => setBrowsing(false)} />}
    </div>
  );
}

import { Smartphone } from "lucide-preact";
import { useEffect, useId, useState } from "preact/hooks";
import { sentence } from "../format";
import type { AndroidList } from "../generated/api";
import { usePolled } from "../server/usePolled";
import { remembered } from "../state/remembered";
import { Segments } from "../widgets/controls";
import { Mistake } from "../widgets/Mistake";
import { kindOf, LOCAL, placeOf, type Kind } from "./names";
import { Option } from "./Option";

const POLL_MS = 2000;
const HOSTS_KEPT = 8;
const KINDS: [Kind, string][] = [
  [LOCAL, "This machine"],
  ["ssh", "Over ssh"],
  ["adb", "Android"],
];

/** The latest first. */
const hosts = remembered<string[]>("hosts", []);

interface Props {
  value: string;
  onChange: (machine: string) => void;
}

/** It takes a host at Enter or on leaving, since a half-typed name may be another machine's. */
function Host({ value, onChange }: Props) {
  const list = useId();
  const [typed, setTyped] = useState(placeOf(value));
  function take() {
    const host = typed.trim().replace(/^ssh:(\/\/)?/i, "");
    if (host) hosts.value = [...new Set([host, ...hosts.value])].slice(0, HOSTS_KEPT);
    onChange(`ssh:${host}`);
  }
  return (
    <>
      <input
        aria-label="Host"
        list={list}
        spellcheck={false}
        placeholder="user@host, or a name from your ssh configuration"
        value={typed}
        onInput={(event) => setTyped(event.currentTarget.value)}
        onBlur={take}
        onKeyDown={(event) => event.key === "Enter" && (event.preventDefault(), take())}
      />
      <datalist id={list}>
        {hosts.value.map((host) => (
          <option key={host} value={host} />
        ))}
      </datalist>
    </>
  );
}

function Devices({ value, onChange }: Props) {
  const { value: list, error } = usePolled<AndroidList>("android", POLL_MS);
  const ready = list?.devices.find(({ problem }) => !problem)?.on;
  useEffect(() => void (ready && !placeOf(value) && onChange(ready)), [ready, value, onChange]);
  if (error) return <Mistake error={error} />;
  return (
    <div class="options" role="group" aria-label="Android devices">
      {list?.devices.map(({ on, model, problem }) => (
        <Option
          key={on}
          icon={Smartphone}
          title={model ?? placeOf(on)}
          hint={problem ? sentence(problem) : model && placeOf(on)}
          chosen={on === value}
          disabled={!!problem}
          onChoose={() => onChange(on)}
        />
      ))}
      {list?.devices.length === 0 && <p class="hint">adb sees no device. Plug one in, with USB debugging on.</p>}
    </div>
  );
}

export function MachinePicker({ value, onChange }: Props) {
  const kind = kindOf(value);
  const first = { local: LOCAL, ssh: `ssh:${hosts.value[0] ?? ""}`, adb: "adb:" };
  return (
    <div class="labelled machine">
      Machine
      <Segments label="Machine" value={kind} options={KINDS} onChange={(to) => to !== kind && onChange(first[to])} />
      {kind === "ssh" && <Host value={value} onChange={onChange} />}
      {kind === "adb" && <Devices value={value} onChange={onChange} />}
    </div>
  );
}

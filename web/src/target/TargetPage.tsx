import { Camera, Square, Trash2, Unplug } from "lucide-preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { count } from "../format";
import type { Target } from "../generated/api";
import { LOCAL, titleOf } from "../machines/names";
import { post, remove } from "../server/client";
import { usePolled } from "../server/usePolled";
import { closeTab, nameTab } from "../shell/tabs";
import { CaptureCard } from "../start/CaptureCard";
import { attempt } from "../state/notices";
import { Button, Spacer } from "../widgets/controls";
import { Empty } from "../widgets/Empty";
import { Waiting } from "../widgets/Waiting";
import { Triggers } from "./Triggers";
import { MODES, nameOf, statusOf } from "./words";

const POLL_MS = 600;
const RATES_KEPT = 100;

function Rate({ target }: { target: Target }) {
  const [rates, setRates] = useState<number[]>([]);
  const rate = target.status === "running" ? target.frames_per_second : null;
  useEffect(() => void (rate != null && setRates((kept) => [...kept, rate].slice(-RATES_KEPT))), [target, rate]);
  const highest = Math.max(1, ...rates) * 1.15;
  const line = rates.map((past, index) => `${RATES_KEPT - rates.length + index + 1},${1 - past / highest}`).join(" ");
  return (
    <div class="card figures">
      <p>
        <output aria-live="off" aria-label="Frames a second">
          {rate == null ? "–" : rate.toFixed(rate < 100 ? 1 : 0)}
        </output>
        frames a second
      </p>
      <p>
        <output aria-live="off" aria-label="Frames so far">
          {count(target.frames)}
        </output>
        frames so far
      </p>
      <svg
        viewBox={`0 0 ${RATES_KEPT} 1`}
        preserveAspectRatio="none"
        role="img"
        aria-label="The frame rate over the last minute"
      >
        <polygon points={`${RATES_KEPT - rates.length + 1},1 ${line} ${RATES_KEPT},1`} />
        <polyline points={line} />
      </svg>
    </div>
  );
}

function Output({ text }: { text: string }) {
  const box = useRef<HTMLPreElement>(null);
  const element = box.current;
  const atEnd = !element || element.scrollHeight - element.scrollTop - element.clientHeight < 20;
  useLayoutEffect(() => void (atEnd && box.current?.scrollTo(0, box.current.scrollHeight)), [text, atEnd]);
  // eslint-disable-next-line no-control-regex -- a terminal's colours
  const plain = text.replace(/\x1b\[[\d;]*[A-Za-z]/g, "");
  return (
    <pre ref={box} class="output" tabIndex={0} aria-label="The program's output">
      {plain || <span class="dim">It has printed nothing.</span>}
    </pre>
  );
}

function Live({ target, refresh }: { target: Target; refresh: () => void }) {
  const { id, status, launched, mode, pid, captures } = target;
  const ended = status === "ended";
  return (
    <div class="page-columns">
      <section class="library">
        <header>
          <h1 class="clipped">{nameOf(target)}</h1>
          <span class="tag" role="status">
            <span class={`light ${status}`} />
            {statusOf(target)}
          </span>
          <Spacer />
          {launched && !ended && (
            <Button
              icon={Square}
              kind="outlined"
              onClick={() => attempt("It was not stopped", () => post(`targets/${id}/stop`).then(refresh))}
            >
              {status === "stopping" ? "Kill" : "Stop"}
            </Button>
          )}
          {ended && (
            <Button
              icon={Trash2}
              kind="outlined"
              label="Its captures stay in the library"
              onClick={() =>
                attempt("It was not removed", () => remove(`targets/${id}`).then(() => closeTab({ target: id })))
              }
            >
              Forget
            </Button>
          )}
        </header>
        <p class="dim message">
          <code>{target.command.join(" ")}</code>
          {target.on !== LOCAL && ` · on ${titleOf(target.on)}`}
          {pid != null && ` · process ${pid}`}
        </p>
        <Rate target={target} />
        <h2>Captures</h2>
        {!captures.length && (
          <Empty icon={Camera} title={ended ? "Nothing was captured" : "No captures yet"}>
            {!ended && <p>{status === "starting" ? "The program has not used the GPU yet." : MODES[mode].hint}</p>}
          </Empty>
        )}
        <ul class="capture-cards" aria-label="Captures">
          {captures.toReversed().map((capture) => (
            <CaptureCard key={capture.id} capture={capture} />
          ))}
        </ul>
      </section>
      <aside>
        {mode !== "whole_run" && <Triggers target={target} onChange={refresh} />}
        {launched && (
          <section class="card form">
            <h2>Output</h2>
            <Output text={target.output} />
          </section>
        )}
      </aside>
    </div>
  );
}

export function TargetPage({ id }: { id: string }) {
  const { value: target, error, refresh } = usePolled<Target>(`targets/${encodeURIComponent(id)}`, POLL_MS);
  const name = target && nameOf(target);
  useEffect(() => void (name && nameTab({ target: id }, name)), [id, name]);
  if (target)
    return (
      <main class="page">
        <Live target={target} refresh={refresh} />
      </main>
    );
  return (
    <main class="panel">
      {error ? (
        <Empty icon={Unplug} title="This program cannot be reached">
          <p class="message" role="alert">
            {error.message}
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

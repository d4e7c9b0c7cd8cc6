import { Play } from "lucide-preact";
import { useState } from "preact/hooks";
import type { Launch, Mode, Target } from "../generated/api";
import { MachinePicker } from "../machines/MachinePicker";
import { isNamed, kindOf, LOCAL } from "../machines/names";
import { PackageField } from "../machines/PackageField";
import { post } from "../server/client";
import { visit } from "../state/address";
import { remembered } from "../state/remembered";
import { MODES } from "../target/words";
import { Button, NumberField, Segments } from "../widgets/controls";
import { Mistake } from "../widgets/Mistake";
import { parseEnvironment, splitArguments } from "./commandLine";
import { PathField } from "./PathField";

const form = remembered("launch", {
  program: "",
  words: "",
  folder: "",
  environment: "",
  mode: "on_request" as Mode,
  last: 120,
  atSubmit: false,
});

const machine = remembered("launch-on", LOCAL);
/** Android draws an app's own views with one API, which may not be the one that is wanted. */
const appApi = remembered<Launch["api"]>("launch-api", null);
const APP_APIS: [Launch["api"], string][] = [
  [null, "Both"],
  ["vulkan", "Vulkan"],
  ["gl", "OpenGL ES"],
];

const change = (fields: Partial<typeof form.value>) => (form.value = { ...form.value, ...fields });

async function launch() {
  const { program, words, folder, environment, mode, last, atSubmit } = form.value;
  const request: Launch = {
    program: program.trim(),
    arguments: splitArguments(words),
    on: machine.value,
    ...(kindOf(machine.value) === "adb"
      ? { api: appApi.value }
      : { folder: folder.trim() || undefined, environment: parseEnvironment(environment) }),
    mode,
    last_frames: mode === "flight_recorder" ? last : undefined,
    frames_end_at_submit: atSubmit,
  };
  visit({ target: (await post<Target>("targets", request)).id });
}

export function LaunchForm() {
  const { program, words, folder, environment, mode, last, atSubmit } = form.value;
  const on = machine.value;
  const isApp = kindOf(on) === "adb";
  const [state, setState] = useState<{ busy?: boolean; error?: Error }>({});
  function submit(event: Event) {
    event.preventDefault();
    setState({ busy: true });
    launch().catch((error: unknown) => setState({ error: error as Error }));
  }
  return (
    <form class="form card" aria-label="Launch a program" onSubmit={submit}>
      <h2>Launch a program</h2>
      <MachinePicker value={on} onChange={(picked) => ((machine.value = picked), setState({}))} />
      <div class="labelled">
        {isApp ? "App" : "Program"}
        {isApp ? (
          <PackageField on={on} value={program} onInput={(app) => change({ program: app })} />
        ) : (
          <PathField
            label="Program"
            wanted="program"
            on={on}
            placeholder="A path, or a name such as vkcube"
            value={program}
            onInput={(path) => change({ program: path })}
          />
        )}
      </div>
      <label>
        Arguments
        <input
          spellcheck={false}
          placeholder={isApp ? "For am start, such as --es level forest" : "Quoted as in a shell"}
          value={words}
          onInput={(event) => change({ words: event.currentTarget.value })}
        />
      </label>
      {isApp ? (
        <div class="labelled">
          API
          <Segments label="API" value={appApi.value} options={APP_APIS} onChange={(api) => (appApi.value = api)} />
        </div>
      ) : (
        <>
          <div class="labelled">
            Working folder
            <PathField
              label="Working folder"
              wanted="folder"
              on={on}
              placeholder={on === LOCAL ? "Where framelens was started" : "The home folder"}
              value={folder}
              onInput={(path) => change({ folder: path })}
            />
          </div>
          <label>
            Environment
            <textarea
              rows={2}
              spellcheck={false}
              placeholder={`NAME=VALUE, one to a line${on === LOCAL ? "" : "; a window needs DISPLAY=:0"}`}
              value={environment}
              onInput={(event) => change({ environment: event.currentTarget.value })}
            />
          </label>
        </>
      )}
      <div class="labelled">
        Record
        <Segments
          label="Record"
          value={mode}
          options={(Object.keys(MODES) as Mode[]).map((offered) => [offered, MODES[offered].title])}
          onChange={(picked) => change({ mode: picked })}
        />
        <p class="hint">{MODES[mode].hint}</p>
      </div>
      {mode === "flight_recorder" && (
        <NumberField
          label="Frames to keep, at least"
          min={1}
          value={last}
          onChange={(frames) => change({ last: frames })}
        />
      )}
      <label class="check">
        <input type="checkbox" checked={atSubmit} onChange={() => change({ atSubmit: !atSubmit })} />
        It never presents: end a frame at each submit
      </label>
      {state.error && <Mistake error={state.error} />}
      <Button submit icon={Play} kind="primary" disabled={!program.trim() || !isNamed(on) || state.busy}>
        Launch
      </Button>
    </form>
  );
}

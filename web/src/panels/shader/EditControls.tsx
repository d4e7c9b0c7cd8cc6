import { FolderOpen, Pencil } from "lucide-preact";
import { useLayoutEffect, useReducer, useRef } from "preact/hooks";
import { useSession } from "../../capture/Session";
import { eventsOf, limited } from "../../edits/kinds";
import type { Language, Precision, ShaderFile, ShaderSource } from "../../generated/api";
import { ask, type ViewOf } from "../../server/views";
import { useCommands } from "../../state/commands";
import { attempt } from "../../state/notices";
import { Button, Divider, Select } from "../../widgets/controls";
import { readShader } from "./shaderFile";

const WRITABLE: Record<string, Language | undefined> = {
  glsl: "glsl",
  hlsl: "hlsl",
  spirv: "assembly",
  arb: "assembly",
};

function writable(file: ShaderFile | undefined): ShaderSource | undefined {
  const language = WRITABLE[file?.language ?? ""];
  return file && language && { language, text: file.text };
}

const PRECISIONS = [
  [undefined, "As written"],
  ["half", "Half"],
  ["full", "Full"],
  ["highp", "highp"],
  ["mediump", "mediump"],
  ["lowp", "lowp"],
] as const;

type Wish = (
  controls: Record<"edit" | "close" | "pick", () => void> & { setPrecision: (to?: Precision) => void },
) => void;

/** A hidden panel does not follow the selection. So a command shows it, and waits until it has the right shader. */
export function useEditCommands(ready: boolean): Wish | undefined {
  const session = useSession();
  const [, redraw] = useReducer((turn: number) => turn + 1, 0);
  const waiting = useRef<Wish>();
  const wish = ready ? waiting.current : undefined;
  if (wish) waiting.current = undefined;
  const offer = (title: string, wanted: Wish, key?: string) => ({
    group: "Shader",
    title,
    key,
    run() {
      waiting.current = wanted;
      session.open({ panel: "shader" });
      redraw(undefined);
    },
  });
  useCommands([
    offer("Edit the shader", ({ edit }) => edit(), "Shift+E"),
    offer("Close the editor", ({ close }) => close()),
    offer("Load a shader from a file", ({ pick }) => pick()),
    ...PRECISIONS.map(([to, title]) => offer(`Precision: ${title}`, ({ setPrecision }) => setPrecision(to))),
  ]);
  return wish;
}

interface Props {
  view: ViewOf<"shader">;
  /** The text that a new draft starts from. */
  shown: ShaderFile | undefined;
  wish: Wish | undefined;
}

/** The ways to change a shader. */
export function EditControls({ view, shown, wish }: Props) {
  const session = useSession();
  const { edits } = session;
  const shader = view.id;
  const picker = useRef<HTMLInputElement>(null);
  const draft = edits.drafts.value[shader];
  const [replacement, precision] = [edits.ofShader("replace_shader", shader), edits.ofShader("precision", shader)];

  const start = (source: ShaderSource) => edits.setDraft(shader, { diagnostics: [], ...source, open: true });

  function edit() {
    const applied = replacement?.on && replacement.edit.source.language !== "binary" && replacement.edit.source;
    const source = draft ?? (applied || writable(shown));
    if (source) return start(source);
    // Source in a language that cannot be compiled here is edited as GLSL.
    attempt("There is no GLSL to edit; choose SPIR-V", async () => {
      const watch = { signal: new AbortController().signal, progress: () => undefined };
      const { answer } = await ask(session.capture.id, { ...view, form: "glsl" }, edits.active.peek(), watch);
      start({ language: "glsl", text: answer.files[0]?.text ?? "" });
    });
  }

  /** A draft that has been applied lives on as its edit. */
  const close = () =>
    edits.isApplied(shader) ? edits.setDraft(shader, undefined) : edits.changeDraft(shader, { open: false });

  function load(input: HTMLInputElement) {
    const file = input.files?.[0];
    input.value = "";
    if (!file) return;
    attempt("The shader was not loaded", async () => {
      start(await readShader(file));
    });
  }

  function setPrecision(wanted: Precision | undefined) {
    if (!wanted) return edits.remove(precision);
    edits.add(limited({ edit: "precision", shader, precision: wanted }, precision ? eventsOf(precision.edit) : []));
  }

  const pick = () => picker.current?.click();
  // eslint-disable-next-line react-hooks/exhaustive-deps -- A wish is granted once
  useLayoutEffect(() => wish?.({ edit, close, pick, setPrecision }), [wish]);

  return (
    <>
      <Divider />
      <Button
        icon={Pencil}
        kind="outlined"
        label={draft?.open ? "Close the editor, and keep the draft" : "Edit the shader"}
        shortcut={draft?.open ? undefined : "Shift+E"}
        pressed={!!draft?.open}
        onClick={draft?.open ? close : edit}
      >
        {draft && !draft.open ? "Edit the draft" : "Edit"}
      </Button>
      <Button icon={FolderOpen} label="Load a shader from a file" onClick={pick} />
      <input ref={picker} type="file" hidden onChange={({ currentTarget }) => load(currentTarget)} />
      <Select
        label="Precision"
        value={precision?.on ? precision.edit.precision : undefined}
        options={PRECISIONS}
        onChange={setPrecision}
      />
      {replacement?.on && !draft?.open && <span class="tag writes">Replaced; this text is as recorded</span>}
    </>
  );
}

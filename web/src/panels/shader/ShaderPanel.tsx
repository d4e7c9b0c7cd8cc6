import type { EditorView } from "@codemirror/view";
import { Code, Copy, Download, Search, X } from "lucide-preact";
import { useRef, useState } from "preact/hooks";
import { Answered, Failure } from "../../capture/Answered";
import { Link } from "../../capture/links";
import { useSession } from "../../capture/Session";
import { useDownload, usePipelineState, useView } from "../../capture/useView";
import { sentence } from "../../format";
import type { ShaderForm, Stage } from "../../generated/api";
import { address, go } from "../../state/address";
import { attempt } from "../../state/notices";
import { Button, Divider, Segments, Select, Spacer, Toolbar } from "../../widgets/controls";
import { Empty } from "../../widgets/Empty";
import { Waiting } from "../../widgets/Waiting";
import { CodeView, find } from "./CodeView";
import { EditControls, useEditCommands } from "./EditControls";
import { ShaderEditor } from "./ShaderEditor";

const FORMS = { source: "Source", glsl: "GLSL", hlsl: "HLSL", assembly: "SPIR-V" } as Record<
  ShaderForm,
  string | undefined
>;

export function ShaderPanel() {
  const { frame, actions, edits } = useSession();
  const state = usePipelineState();
  const download = useDownload();
  const editor = useRef<EditorView>(null);
  const [chosen, setChosen] = useState<{ form: ShaderForm; id?: string }>({ form: "best" });
  const [fileName, setFileName] = useState("");

  // The address names a stage, which follows the event, or else one shader.
  const named = address.shader.value;
  const pinned = named && /^\d/.test(named) ? named : undefined;
  const shaders = state.value?.shaders ?? [];
  const bound = pinned
    ? shaders.find(({ id }) => id === pinned)
    : (shaders.find(({ stage }) => stage === named) ?? shaders.at(-1));
  const id = pinned ?? bound?.id;
  const form = chosen.form === "source" && chosen.id !== id ? "best" : chosen.form;
  const view = id ? ({ view: "shader", frame: frame.value, id, stage: bound?.stage, form } as const) : undefined;
  const query = useView(actions.value && view);
  const wish = useEditCommands(state.fresh && (!view || query.fresh));

  if (!view) {
    return (
      <Answered query={state}>
        {({ graphics }) =>
          graphics?.fixed_stages?.length ? (
            <Empty icon={Code} title="This draw uses fixed functions">
              <p>It has no shaders. The Pipeline panel shows its state.</p>
            </Empty>
          ) : (
            <Empty icon={Code} title="No shader is bound here">
              <p>Select a draw or a dispatch.</p>
            </Empty>
          )
        }
      </Answered>
    );
  }
  const shader = query.value;
  const draft = edits.drafts.value[view.id];
  const file = shader?.files.find(({ name }) => name === fileName) ?? shader?.files[0];
  const forms = (shader?.forms ?? ["glsl", "hlsl", "assembly"]).flatMap((offered) =>
    FORMS[offered] ? [[offered, FORMS[offered]] as const] : [],
  );
  return (
    <>
      <Toolbar label="Shader">
        {shaders.length > 0 && (
          <Segments<Stage | undefined>
            label="Stage"
            value={bound?.stage}
            options={shaders.map(({ stage }) => [stage, sentence(stage)])}
            onChange={(stage) => go({ shader: stage })}
          />
        )}
        {!draft?.open && (
          <Segments
            label="Form"
            value={shader?.form ?? form}
            options={forms}
            onChange={(picked) => setChosen({ form: picked, id })}
          />
        )}
        {shader && file && shader.files.length > 1 && (
          <Select
            label="File"
            value={file.name}
            options={shader.files.map(({ name }) => [name, name])}
            onChange={setFileName}
          />
        )}
        <EditControls view={view} wish={wish} shown={query.fresh ? file : undefined} />
        <Spacer />
        <Button icon={Search} label="Find" shortcut="Ctrl+F" disabled={!file} onClick={() => find(editor)} />
        <Button
          icon={Copy}
          label="Copy the text"
          disabled={!file}
          onClick={() =>
            attempt("It was not copied", () =>
              navigator.clipboard.writeText(editor.current?.state.doc.toString() ?? ""),
            )
          }
        />
        <Button
          icon={Download}
          label="Save the binary"
          disabled={!shader?.forms.includes("binary")}
          onClick={() => download({ ...view, form: "binary" }, `shader-${view.id}.spv`)}
        />
      </Toolbar>
      {draft?.open ? (
        <ShaderEditor key={view.id} shader={view.id} draft={draft} editor={editor} />
      ) : query.error ? (
        <Failure error={query.error} />
      ) : file ? (
        <CodeView text={file.text} written={file.language} editor={editor} />
      ) : (
        <Waiting />
      )}
      {shader && (
        <div class="statusbar">
          <Link to={{ panel: "resources", resource: shader.id.split(".")[0] }}>{shader.name}</Link>
          {pinned && (
            <Button icon={X} label="Follow the selected event again" onClick={() => go({ shader: shader.stage })} />
          )}
          <Divider />
          {sentence(shader.stage)} shader, entry point <code>{shader.entry_point}</code>
          <Spacer />
          {(shader.form === "glsl" || shader.form === "hlsl") && "Decompiled"}
        </div>
      )}
    </>
  );
}

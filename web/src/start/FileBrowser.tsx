import { ArrowUp, Eye, File, Film, Folder as FolderIcon, FolderOpen, House, SquareTerminal } from "lucide-preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { bytes } from "../format";
import type { EntryKind, Folder, FolderEntry } from "../generated/api";
import { about, LOCAL, titleOf } from "../machines/names";
import { usePolled } from "../server/usePolled";
import { Button, Spacer, Toolbar } from "../widgets/controls";
import { Dialog } from "../widgets/Dialog";
import { Empty } from "../widgets/Empty";
import { SearchField } from "../widgets/SearchField";
import { VirtualList } from "../widgets/VirtualList";
import { Waiting } from "../widgets/Waiting";
import { Mistake } from "../widgets/Mistake";

const ICONS = { folder: FolderIcon, capture: Film, program: SquareTerminal, file: File };

interface Props {
  wanted: Exclude<EntryKind, "file">;
  on?: string | undefined;
  start: string;
  onChoose: (path: string) => void;
  onClose: () => void;
}

/** Browses a machine's files, which the browser's own dialog cannot name. */
export function FileBrowser({ wanted, on = LOCAL, start, onChoose, onClose }: Props) {
  const [path, setPath] = useState(start.includes("/") ? start : "");
  const [typed, setTyped] = useState<string>();
  const [search, setSearch] = useState("");
  const [everything, setEverything] = useState(false);
  const [selected, setSelected] = useState(-1);
  const list = useRef<HTMLDivElement>(null);
  const { value: folder, error } = usePolled<Folder>(`${about("folder", on)}&path=${encodeURIComponent(path)}`);
  useEffect(() => setSelected(-1), [folder, search, everything]);

  const offered = ({ name, kind }: FolderEntry) =>
    everything || (!name.startsWith(".") && (kind === "folder" || kind === wanted));
  const entries =
    folder?.entries.filter((entry) => offered(entry) && entry.name.toLowerCase().includes(search.toLowerCase())) ?? [];
  const enter = (to: string) => (setPath(to), setTyped(undefined), setSearch(""));
  const choose = (chosen: string) => (onChoose(chosen), onClose());
  const open = (entry: FolderEntry | undefined) =>
    entry && (entry.kind === "folder" ? enter(entry.path) : wanted !== "folder" && choose(entry.path));
  const current = entries[selected];
  const chosen =
    wanted === "folder"
      ? (current?.kind === "folder" ? current : folder)?.path
      : current?.kind === "folder"
        ? undefined
        : current?.path;

  const row = (index: number) => {
    const entry = entries[index] as FolderEntry;
    const Icon = ICONS[entry.kind];
    const cells = (
      <>
        <Icon class={`kind-${entry.kind}`} />
        <span class="clipped grow">{entry.name}</span>
        <span class="dim">{entry.kind !== "folder" && bytes(entry.bytes)}</span>
      </>
    );
    return { cells, attributes: { onDblClick: () => open(entry) } };
  };

  function key(event: KeyboardEvent) {
    if (event.key !== "Enter" && event.key !== "Backspace") return;
    event.preventDefault();
    if (event.key === "Enter") open(current);
    else if (folder?.parent) enter(folder.parent);
  }

  return (
    <Dialog title={`Choose a ${wanted}${on === LOCAL ? "" : ` on ${titleOf(on)}`}`} class="browser" onClose={onClose}>
      <Toolbar label="Folder">
        <Button
          icon={ArrowUp}
          label="Up one folder"
          disabled={!folder?.parent}
          onClick={() => enter(folder?.parent ?? "")}
        />
        <Button icon={House} label="Home folder" onClick={() => enter("~")} />
        <input
          class="path"
          aria-label="Folder"
          spellcheck={false}
          value={typed ?? folder?.path ?? path}
          onInput={(event) => setTyped(event.currentTarget.value)}
          onKeyDown={(event) => event.key === "Enter" && (event.preventDefault(), enter(event.currentTarget.value))}
        />
        <SearchField
          label="Search here"
          value={search}
          onInput={setSearch}
          onLeave={() => (setSelected(0), list.current?.focus())}
        />
        <Button icon={Eye} label="Show every file" pressed={everything} onClick={() => setEverything(!everything)} />
      </Toolbar>
      {error && <Mistake error={error} />}
      <div class="column">
        <VirtualList
          label="Files"
          role="listbox"
          scroller={list}
          count={entries.length}
          selected={selected}
          row={row}
          onSelect={setSelected}
          onKeyDown={key}
        />
        {!folder && !error && (
          <div class="cover">
            <Waiting />
          </div>
        )}
        {folder && !entries.length && (
          <div class="cover">
            <Empty icon={FolderOpen} title={`No ${wanted} here`} />
          </div>
        )}
      </div>
      <footer>
        {folder?.truncated && <span class="dim">This folder has more entries than are listed.</span>}
        <Spacer />
        <Button kind="outlined" onClick={onClose}>
          Cancel
        </Button>
        <Button kind="primary" disabled={!chosen} onClick={() => chosen && choose(chosen)}>
          Choose
        </Button>
      </footer>
    </Dialog>
  );
}

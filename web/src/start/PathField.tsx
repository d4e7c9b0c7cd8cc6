import { FolderOpen } from "lucide-preact";
import { useState } from "preact/hooks";
import { Button } from "../widgets/controls";
import { FileBrowser } from "./FileBrowser";

interface Props {
  label: string;
  wanted: "folder" | "capture" | "program";
  /** By default, the server's own machine. */
  on?: string;
  placeholder: string;
  value: string;
  onInput: (path: string) => void;
  onChoose?: (path: string) => void;
}

export function PathField({ label, wanted, on, placeholder, value, onInput, onChoose = onInput }: Props) {
  const [browsing, setBrowsing] = useState(false);
  return (
    <div class="path-field">
      <input
        aria-label={label}
        placeholder={placeholder}
        spellcheck={false}
        value={value}
        onInput={(event) => onInput(event.currentTarget.value)}
      />
      <Button icon={FolderOpen} kind="outlined" label={`Browse for a ${wanted}`} onClick={() => setBrowsing(true)} />
      {browsing && (
        <FileBrowser wanted={wanted} on={on} start={value} onChoose={onChoose} onClose={() => setBrowsing(false)} />
      )}
    </div>
  );
}

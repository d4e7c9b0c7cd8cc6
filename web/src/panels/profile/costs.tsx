// Who says what a shader costs.

import { Select } from "../../widgets/controls";
import type { Cost, CostSource } from "../../generated/api";
import { costSource } from "./Profiler";

const SOURCES: [CostSource, string][] = [
  [{ source: "best" }, "Best at hand"],
  [{ source: "driver" }, "The driver"],
  [{ source: "radv", family: "navi21" }, "RADV (AMD)"],
  [{ source: "mali", core: "Mali-G78" }, "malioc (Arm)"],
  [{ source: "estimate" }, "An estimate"],
];

const FAMILIES = ["polaris10", "vega10", "navi10", "navi21", "vangogh", "gfx1100"];

export function CostTag({ cost }: { cost: Cost }) {
  if (cost.estimate) {
    return (
      <span class="tag writes" title="A count of operations, and no compiler's figure">
        estimate
      </span>
    );
  }
  return (
    <span class="tag">{cost.source === "radv" ? `RADV ${cost.family}` : "core" in cost ? cost.core : "driver"}</span>
  );
}

export function CostChoice() {
  const cost = costSource.value;
  const chip = cost.source === "radv" ? cost.family : cost.source === "mali" ? cost.core : undefined;
  const setChip = (name: string) =>
    (costSource.value = cost.source === "radv" ? { source: "radv", family: name } : { source: "mali", core: name });
  return (
    <>
      <Select
        label="Shader cost"
        value={SOURCES.find(([{ source }]) => source === cost.source)?.[0]}
        options={SOURCES}
        onChange={(picked) => picked && (costSource.value = picked)}
      />
      {chip !== undefined && (
        <input
          class="chip-name"
          aria-label={cost.source === "radv" ? "Chip family" : "Mali core"}
          list={cost.source === "radv" ? "families" : undefined}
          spellcheck={false}
          value={chip}
          onInput={({ currentTarget }) => setChip(currentTarget.value.trim())}
        />
      )}
      <datalist id="families">
        {FAMILIES.map((family) => (
          <option key={family} value={family} />
        ))}
      </datalist>
    </>
  );
}

import { Check, type LucideIcon } from "lucide-preact";

interface Props {
  icon: LucideIcon;
  title: string;
  hint?: string | null | false;
  chosen: boolean;
  disabled?: boolean;
  onChoose: () => void;
}

/** A device, a GPU or an app, in a list of the class `options`. */
export function Option({ icon: Icon, title, hint, chosen, disabled, onChoose }: Props) {
  return (
    <button type="button" aria-pressed={chosen} disabled={disabled} onClick={onChoose}>
      <Icon />
      <span class="grow">
        {title}
        {hint && <small class="dim">{hint}</small>}
      </span>
      {chosen && <Check />}
    </button>
  );
}

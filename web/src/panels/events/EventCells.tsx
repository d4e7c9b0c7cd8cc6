import { Bookmark, ChevronRight, StickyNote } from "lucide-preact";
import { amountOf, numberOf, standsForPass } from "../../capture/eventIds";
import { useSession } from "../../capture/Session";
import { EventIcon } from "./EventIcon";
import { EventMarks } from "./EventMarks";
import type { TreeRow } from "./tree";

const INDENT = 12;
const DEEPEST_INDENT = 16;
const API_PREFIX = /^([a-z]+(?:Cmd)?)(?=[A-Z])/;
const UNIT = /( [a-z]+)/;

/** Text with a part that a narrow panel leaves out. */
const narrowable = (text: string, part: RegExp) =>
  text.split(part).map((piece, index) =>
    index % 2 ? (
      <span key={index} class="where-wide">
        {piece}
      </span>
    ) : (
      piece
    ),
  );

interface Props {
  row: TreeRow;
  open: boolean;
  digits: number;
  onToggle: (id: string) => void;
}

/** As it reads a signal, Preact skips it while its props are the same. That keeps scrolling cheap. */
export function EventCells({ row: { id, event, depth, holdsRows }, open, digits, onToggle }: Props) {
  const session = useSession();
  const note = session.noteAt(id);
  return (
    <>
      <span class="event-number" style={{ width: `${digits + 1}ch` }}>
        {numberOf(id)}
      </span>
      <span class="indent" style={{ width: Math.min(depth, DEEPEST_INDENT) * INDENT }} />
      {holdsRows ? (
        <button
          type="button"
          class="twist"
          tabIndex={-1}
          aria-label="Open or close"
          aria-expanded={open}
          onClick={() => onToggle(id)}
        >
          <ChevronRight />
        </button>
      ) : (
        <span class="twist" />
      )}
      <EventIcon kind={event.kind} />
      <EventMarks id={id} />
      <span class="event-title">
        {standsForPass(event) && "Pass from "}
        {event.label ?? narrowable(event.name, API_PREFIX)}
        {event.draw_index != null && ` [${event.draw_index}]`}
      </span>
      <span class="event-amount">{narrowable(amountOf(event), UNIT)}</span>
      {note.text && (
        <span class="dim" title={note.text}>
          <StickyNote />
        </span>
      )}
      <button
        type="button"
        class="bookmark"
        tabIndex={-1}
        aria-label="Bookmark"
        title="Bookmark (B)"
        aria-pressed={note.bookmark}
        onClick={() => session.toggleBookmark(id)}
      >
        <Bookmark />
      </button>
    </>
  );
}

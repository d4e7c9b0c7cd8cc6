// What every panel of an open capture shares.

import { batch, computed, signal } from "@preact/signals";
import { createContext } from "preact";
import { useContext } from "preact/hooks";
import { EditList } from "../edits/EditList";
import { clamp } from "../format";
import type { Capture, Event, EventList, Note, NoteList, Summary } from "../generated/api";
import { Finder } from "../panels/finding/Finder";
import { Profiler } from "../panels/profile/Profiler";
import { get, post } from "../server/client";
import { Lane } from "../server/Lane";
import { address, go, type Place } from "../state/address";
import { attempt } from "../state/notices";
import { counterpart, eventWithId, frameOf, indexAt, isAction } from "./eventIds";

export class Session {
  readonly route: string;
  readonly edits: EditList;
  readonly profiler = new Profiler(this);
  readonly finder = new Finder(this);

  readonly frame = computed(() => {
    const { first, last } = this.summary.frames;
    const asked = address.event.value ? frameOf(address.event.value) : Number(address.frame.value);
    return clamp(Math.round(asked) || first, first, last);
  });

  /** The frame that is played or scrubbed past. The panels stay where they are until it comes to rest. */
  readonly passing = signal<number | undefined>(undefined);

  readonly moving = computed(() => this.passing.value !== undefined);

  /** The picture of a frame that has just passed. */
  readonly glimpse = signal<{ frame: number; bitmap: ImageBitmap } | undefined>(undefined);

  readonly listed = signal<{ frame: number; list?: EventList | undefined; error?: Error | undefined }>({ frame: 0 });

  /** The frame's actions, with the groups and passes around them. */
  readonly actions = computed(() =>
    this.listed.value.frame === this.frame.value ? this.listed.value.list : undefined,
  );

  readonly selected = computed(() => address.event.value ?? this.actions.value?.last ?? undefined);

  /** The event whose results the panels show: for a group or a pass, the last action in it. */
  readonly at = computed(() => {
    const selected = this.selected.value;
    const events = this.actions.value?.events;
    if (!events) return undefined;
    const end = eventWithId(events, selected)?.end;
    if (!selected || !end) return selected;
    const inside = events.slice(indexAt(events, selected), indexAt(events, end) + 1);
    return inside.findLast(isAction)?.id ?? selected;
  });

  readonly notes = signal<Note[]>([]);

  /** Brings a panel to the front. The dock supplies it. */
  reveal: (panel: string) => void = () => undefined;

  private kept: { id: string; from: Event[] } | undefined;
  private saving: Promise<unknown> = Promise.resolve();

  constructor(
    readonly capture: Capture,
    readonly summary: Summary,
  ) {
    this.route = `captures/${capture.id}`;
    this.edits = new EditList(capture.id);
    attempt(
      "The notes cannot be read",
      async () => (this.notes.value = (await get<NoteList>(`${this.route}/notes`)).notes),
    );
  }

  placeOf(event: string): Place {
    return { frame: String(frameOf(event)), event, primitive: undefined };
  }

  select(event: string) {
    go(this.placeOf(event));
  }

  get keepsEvent(): boolean {
    return address.event.peek() !== undefined || this.kept !== undefined;
  }

  /** With `keepEvent`, the selected event's counterpart there is selected once the frame has opened. */
  showFrame(frame: number, keepEvent = false) {
    if (frame !== this.frame.peek()) {
      const [id, from] = [address.event.peek(), this.actions.peek()?.events];
      this.kept = !keepEvent ? undefined : id && from ? { id, from } : this.kept;
      go({ frame: String(frame), event: undefined, primitive: undefined });
    }
    this.passing.value = undefined;
  }

  opened(frame: number, list: EventList) {
    batch(() => {
      this.listed.value = { frame, list };
      if (frame !== this.frame.peek() || !this.kept) return;
      const event = address.event.peek() ?? counterpart(this.kept.id, this.kept.from, list.events);
      this.kept = undefined;
      go({ event }, { replace: true });
    });
  }

  /** Goes to a place, and shows its panel even if that has been covered or closed. */
  open(to: Place) {
    go(to);
    if (to.panel) this.reveal(to.panel);
  }

  /** `at` is an event, a frame or `capture`. */
  noteAt(at: string): Note {
    return this.notes.value.find((note) => note.at === at) ?? { at, text: "", bookmark: false };
  }

  /** Changes are saved in turn, each on top of the last. */
  changeNote(at: string, change: (note: Note) => Partial<Note>) {
    const saved = this.saving.then(async () => {
      const note = this.noteAt(at);
      this.notes.value = (await post<NoteList>(`${this.route}/notes`, { ...note, ...change(note) })).notes;
    });
    this.saving = saved.catch(() => undefined);
    attempt("The note was not saved", () => saved);
  }

  toggleBookmark(at: string) {
    this.changeNote(at, ({ bookmark }) => ({ bookmark: !bookmark }));
  }

  /** The last action, no later than `at`, that writes or presents an image. */
  pictureEvent(at: string | null | undefined): string | undefined {
    const events = this.actions.value?.events ?? [];
    for (let index = at ? indexAt(events, at) : -1; index >= 0; index--) {
      const event = events[index];
      if (event && isAction(event) && (event.target || event.kind === "present")) return event.id;
    }
    return undefined;
  }

  cancel() {
    Lane.cancelAll();
    attempt("The replay was not stopped", () => post(`${this.route}/cancel`));
  }
}

export const SessionContext = createContext<Session | undefined>(undefined);

export function useSession(): Session {
  const session = useContext(SessionContext);
  if (!session) throw new Error("No capture is open.");
  return session;
}

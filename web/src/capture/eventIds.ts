import { counted } from "../format";
import type { Event } from "../generated/api";

export const frameOf = (event: string) => Number(event.split(":")[0]);

export const numberOf = (event: string) => Number(event.slice(event.indexOf(":") + 1));

/** The index of the last event that is no later than `id`, or -1. */
export function indexAt(events: readonly { id: string }[], id: string): number {
  const wanted = numberOf(id);
  let [low, high] = [0, events.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (numberOf(events[middle]?.id ?? "") <= wanted) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

export function eventWithId(events: readonly Event[], id: string | null | undefined): Event | undefined {
  const found = id ? events[indexAt(events, id)] : undefined;
  return found?.id === id ? found : undefined;
}

/** The groups and passes around an event, outermost first. */
export function ancestors(events: readonly Event[], event: Event | undefined): Event[] {
  const found = [];
  for (let next = event; (next = eventWithId(events, next?.parent));) found.push(next);
  return found.reverse();
}

const ACTIONS = new Set(["draw", "dispatch", "copy", "clear", "resolve", "present"]);

export const isAction = (event: Event) => ACTIONS.has(event.kind);

/** Where no call begins a pass, one that only sets state stands for it. */
export const standsForPass = ({ kind, name }: Event) => kind === "begin_pass" && !name.includes("Render");

export const titleOf = (event: Event) => event.label ?? (standsForPass(event) ? `Pass from ${event.name}` : event.name);

export function amountOf({ draw, groups }: Event): string {
  if (groups) return groups.join(" × ");
  if (!draw) return "";
  const amount = draw.indexed ? counted(draw.count, "index", "indices") : counted(draw.count, "vertex", "vertices");
  return draw.instances === 1 ? amount : `${amount} × ${draw.instances}`;
}

/** The event of another frame that does the same job: the same call, at the same place among those in the same groups. */
export function counterpart(id: string, from: readonly Event[], among: readonly Event[]): string | undefined {
  const event = eventWithId(from, id);
  if (!event) return undefined;
  const path = (events: readonly Event[], of: Event) => ancestors(events, of).map(titleOf).join("\n");
  const wanted = path(from, event);
  const alike = (events: readonly Event[]) =>
    events.filter((other) => titleOf(other) === titleOf(event) && path(events, other) === wanted);
  return alike(among)[alike(from).indexOf(event)]?.id;
}

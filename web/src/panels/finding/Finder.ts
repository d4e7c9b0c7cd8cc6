// A capture's comparison and advice. Both are made only when the user asks.

import { signal } from "@preact/signals";
import type { Session } from "../../capture/Session";
import type { Advice, Diff, DiffRequest } from "../../generated/api";
import { Task } from "../../server/Task";
import { slow, type Bytes } from "../../server/views";

/** What the frame in view is compared with: another frame, another capture, or itself on another GPU. */
export interface Other {
  capture?: { id: string; name: string };
  device?: string;
}

export interface Compared {
  frame: number;
  other: Other;
  diff: Diff;
  /** Both sides and their difference, side by side. */
  picture: Bytes;
}

export class Finder {
  readonly comparison = new Task<Compared>();
  readonly advice = new Task<Advice>();
  readonly other = signal<Other>({});
  /** The other side's frame, once the user has chosen one. */
  readonly against = signal<number | undefined>(undefined);
  readonly tolerance = signal(0);

  constructor(private readonly session: Session) {}

  /** By default, the frame before in this capture, and the same frame elsewhere. */
  get otherFrame(): number {
    const [frame, { first, last }] = [this.session.frame.value, this.session.summary.frames];
    const { capture, device } = this.other.value;
    return this.against.value ?? (capture || device ? frame : frame > first ? frame - 1 : Math.min(frame + 1, last));
  }

  choose(other: Other) {
    this.other.value = other;
    this.against.value = undefined;
  }

  compare() {
    const [frame, other] = [this.session.frame.value, this.other.value];
    const request: DiffRequest = {
      other: other.capture?.id,
      other_device: other.device,
      frame,
      against: this.otherFrame,
      tolerance: this.tolerance.value,
    };
    this.session.open({ panel: "diff" });
    this.comparison.start(async (watch) => {
      const [message, picture] = await slow(`${this.session.route}/diff`, request, watch);
      return { frame, other, diff: (message as { diff: Diff }).diff, picture };
    });
  }

  advise() {
    const frame = this.session.frame.value;
    this.session.open({ panel: "advice" });
    this.advice.start(async (watch) => {
      const [message] = await slow(`${this.session.route}/advice`, { frame }, watch);
      return (message as { answer: { advice: Advice } }).answer.advice;
    });
  }

  close() {
    this.comparison.cancel();
    this.advice.cancel();
  }
}

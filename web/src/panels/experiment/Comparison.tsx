import { Download, Equal } from "lucide-preact";
import { ResourceLink } from "../../capture/links";
import { eventsOf, titleOfEdit } from "../../edits/kinds";
import { count, duration, durationRange, rounded } from "../../format";
import type { Edit, PictureChange, Spread, TimeChange } from "../../generated/api";
import { usePngAddress } from "../../server/usePngAddress";
import type { Bytes } from "../../server/views";
import { Empty } from "../../widgets/Empty";
import { Facts, Section } from "../../widgets/Section";
import { Interval, percent, signed, Verdict } from "./Change";

const Timed = ({ time }: { time: Spread }) => (
  <>
    {duration(time.median)} <span class="dim">{durationRange(time)}</span>
  </>
);

function Time({ time }: { time: TimeChange }) {
  const { low, median, high } = time.change_percent;
  const reach = Math.ceil((Math.max(Math.abs(low), Math.abs(high), 1) * 1.1) / 5) * 5;
  return (
    <Section title="GPU time">
      <p class="headline">
        <Verdict verdict={time.verdict} />
        <b>{percent(median)}</b>
        {signed(time.change_ns.median, duration)}
      </p>
      <Interval time={time} reach={reach} />
      <p class="axis hint">
        <span>−{reach}%</span>
        <span>0</span>
        <span>+{reach}%</span>
      </p>
      <Facts
        of={{
          [`${rounded(time.confidence * 100, 3)}% interval`]: (
            <>
              {percent(low)} to {percent(high)}
              <br />
              {signed(time.change_ns.low, duration)} to {signed(time.change_ns.high, duration)}
            </>
          ),
          "As recorded": <Timed time={time.before_ns} />,
          Edited: <Timed time={time.after_ns} />,
        }}
      />
    </Section>
  );
}

function Difference({ png }: { png: Bytes }) {
  const address = usePngAddress(png);
  return (
    <figure class="difference">
      <img src={address} alt="The difference between the pictures" />
      <figcaption class="hint">
        The difference, amplified. Black is unchanged.
        <a class="button" href={address} download="difference.png">
          <Download />
          PNG
        </a>
      </figcaption>
    </figure>
  );
}

interface Props {
  edits: Edit[];
  time: TimeChange | null;
  picture: PictureChange | null;
  difference: Bytes;
}

/** The frame with some edits, against the frame without. */
export function Comparison({ edits, time, picture, difference }: Props) {
  return (
    <div class="beside comparison">
      <div class="scroll padded sections" tabIndex={0}>
        {time && <Time time={time} />}
        {picture && (
          <Section title="Picture" aside={<ResourceLink resource={picture.image.resource} />}>
            <Facts
              of={{
                "Pixels changed": `${count(picture.changed_pixels)} of ${count(picture.pixels)} (${rounded((100 * picture.changed_pixels) / picture.pixels, 3)}%)`,
                Largest: rounded(picture.largest_difference, 3),
                RMS: rounded(picture.rms, 3),
                PSNR: picture.psnr !== null && `${picture.psnr.toFixed(1)} dB`,
              }}
            />
          </Section>
        )}
        <Section title="Edits">
          {edits.map((edit, index) => (
            <p key={index}>
              {titleOfEdit(edit)} <span class="dim">{eventsOf(edit).join(", ")}</span>
            </p>
          ))}
        </Section>
      </div>
      {picture?.changed_pixels ? (
        <Difference png={difference} />
      ) : (
        <Empty icon={Equal} title={picture ? "The pictures are the same" : "This frame has no picture to compare"} />
      )}
    </div>
  );
}

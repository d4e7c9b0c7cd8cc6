import { EventLink, Link } from "../../capture/links";
import { useSession } from "../../capture/Session";
import { count, rounded, sentence } from "../../format";
import type { Cause, Difference, OutputChange } from "../../generated/api";
import { usePngAddress } from "../../server/usePngAddress";
import type { Bytes } from "../../server/views";
import { link } from "../../state/address";
import { Facts, Section, Table } from "../../widgets/Section";
import { placeOfPixel } from "../history/picked";
import type { Compared } from "./Finder";

const MOST_PAIRINGS = 100;

const shown = (value: unknown): string =>
  Array.isArray(value) ? `(${value.map(shown).join(", ")})` : rounded(value, 6);

const amount = ({ different, total, largest, pixel }: OutputChange) =>
  `${count(different)} of ${count(total)} ${pixel ? "pixels" : "words"}` +
  (typeof largest === "number" ? `, by up to ${rounded(largest, 3)}` : "");

function Pictures({ png, titles }: { png: Bytes; titles: string[] }) {
  const address = usePngAddress(png);
  // A PNG's header has its size here.
  const header = new DataView(png.buffer, png.byteOffset);
  const aspectRatio = `${header.getUint32(16) / 3} / ${header.getUint32(20)}`;
  return (
    <div class="sides">
      {titles.map((title, part) => (
        <figure key={title}>
          <img src={address} alt={title} style={{ aspectRatio, objectPosition: `${50 * part}% 0` }} />
          <figcaption class="hint clipped">{title}</figcaption>
        </figure>
      ))}
    </div>
  );
}

function Causes({ causes }: { causes: Cause[] }) {
  const row = ({ kind, name, a, b, details }: Cause) => [
    <span key="kind" class="tag">
      {sentence(kind)}
    </span>,
    <div key="name">
      <b>{name}</b>
      {details.length > 0 && <pre class="dim">{details.join("\n")}</pre>}
    </div>,
    shown(a),
    shown(b),
  ];
  return <Table head={["Kind", "What", "A", "B"]} rows={causes.map(row)} />;
}

export function FirstDifference({ compared, first }: { compared: Compared; first: Difference }) {
  const session = useSession();
  const { diff, other, picture } = compared;
  const inB = (event: string) =>
    other.capture ? (
      <a class="link" href={link({ capture: other.capture.id, ...session.placeOf(event) })}>
        {event}
      </a>
    ) : (
      <EventLink id={event} />
    );
  const titles = [
    `A: frame ${diff.frames.a.last}`,
    `B: frame ${diff.frames.b.last}${other.capture ? ` of ${other.capture.name}` : ""}${other.device ? ` on ${other.device}` : ""}`,
    "The difference, amplified",
  ];
  const { pixel, contents, at } = first.output;
  const image = "image" in contents.a ? contents.a.image : undefined;
  const routine = first.routine ? [] : first.causes.filter((cause) => cause.routine);
  const causes = first.causes.filter((cause) => !routine.includes(cause));
  return (
    <div class="scroll padded sections first-difference" tabIndex={0}>
      {picture.length > 0 && <Pictures png={picture} titles={titles} />}
      <Section title="First difference">
        <Facts
          of={{
            Event: [...first.groups, first.event.name].join(" › "),
            [first.relation === "only_in_b" ? "Missing in A after" : "In A"]: <EventLink id={first.a} />,
            [first.relation === "only_in_a" ? "Missing in B after" : "In B"]: inB(first.b),
            Output: `${first.output.name}: ${amount(first.output)}`,
            "First pixel": pixel && image && (
              <Link
                title="Show its history"
                to={{
                  ...session.placeOf(at.a),
                  ...placeOfPixel(...pixel, { ...image, resource: { id: image.resource } }),
                  panel: "history",
                }}
              >
                {pixel.join(", ")}
              </Link>
            ),
            "The frame's picture": diff.picture ? amount(diff.picture) : "the same",
          }}
        />
        {first.routine && <p class="hint">The frames beside these change in the same way, and nothing stands out.</p>}
      </Section>
      {causes.length > 0 && (
        <Section title="Causes">
          <Causes causes={causes} />
        </Section>
      )}
      {routine.length > 0 && (
        <details>
          <summary>Changing in every frame ({count(routine.length)})</summary>
          <Causes causes={routine} />
        </details>
      )}
      {diff.unlike > 0 && (
        <details>
          <summary>Events that are given something else ({count(diff.unlike)})</summary>
          <Table
            head={["A", "B", "How"]}
            rows={diff.alignment
              .slice(0, MOST_PAIRINGS)
              .map(({ a, b, relation }) => [a && <EventLink key="a" id={a} />, b && inB(b), sentence(relation)])}
          />
          {diff.unlike > MOST_PAIRINGS && <p class="hint">These are the first {MOST_PAIRINGS}.</p>}
        </details>
      )}
    </div>
  );
}

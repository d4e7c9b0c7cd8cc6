import { Download, Info, TriangleAlert } from "lucide-preact";
import { useSession } from "../capture/Session";
import { bytes, frames, sentence } from "../format";
import { linkTo } from "../server/client";
import { Popover } from "../widgets/Popover";
import { Facts } from "../widgets/Section";

export function CaptureFacts() {
  const { capture, summary, route } = useSession();
  const flawed = !summary.complete || !!summary.stopped || summary.unrecorded.length > 0;
  return (
    <Popover
      icon={flawed ? TriangleAlert : Info}
      label="About this capture"
      text={`${summary.api === "gl" ? "OpenGL" : sentence(summary.api)} · ${summary.device?.name ?? "no device"}`}
    >
      <h3>{capture.name}</h3>
      <Facts
        of={{
          File: capture.path,
          Size: bytes(summary.sizes.file),
          Holds: frames(summary.frames),
          Program: summary.command.join(" "),
          Device: summary.device && `${summary.device.name}, API ${summary.device.api_version}`,
          "Recorded by": summary.recorded_by,
          Unfinished: !summary.complete && "The file ends before the program did",
          Stopped: summary.stopped,
          "Not recorded": summary.unrecorded.join("; ") || undefined,
        }}
      />
      <a class="button outlined" href={linkTo(`${route}/file`)} download={capture.name}>
        <Download />
        Download the file
      </a>
    </Popover>
  );
}

// Written by `cargo xtask generate` from the Rust types of requests and answers. Do not edit.

export interface About {
  version: string;
  home: string;
  /** Where the server was started. Relative paths start here. */
  folder: string;
  /** Where uploads and the captures of launched programs go. */
  captures_folder: string;
  /** As `--device` gave it. */
  device: string | null;
  /** As `--on` gave it. */
  on: Machine;
}

export interface AddCapture {
  path: string;
}

export interface Advice {
  frame: number;
  /** Faults come before waste. */
  findings: Finding[];
  /** What could not be looked for, or cannot be relied on. */
  notes: string[];
}

export interface AdviceRequest {
  frame: number;
  /** How often each gain is timed. With 0, none is. */
  rounds?: number | null;
}

export interface AlphaTest {
  compare: Compare;
  reference: Float;
}

export interface AndroidDevice {
  /** What `--on` takes. */
  on: Machine;
  model: string | null;
  /** As adb says it: `device` when it is ready. */
  state: string;
  /** What is wrong with it, and what helps. */
  problem: string | null;
}

export interface AndroidList {
  devices: AndroidDevice[];
}

/** The answer to the [`View`] of the same name. */
export type Answer =
  | {
      events: EventList;
    }
  | {
      call: CallDetails;
    }
  | {
      state: PipelineState;
    }
  | {
      resources: ResourceList;
    }
  | {
      resource: ResourceDetails;
    }
  | {
      texture: TextureSummary;
    }
  | {
      texel: TexelValue;
    }
  | {
      save: Saved;
    }
  | {
      buffer: BufferTable;
    }
  | {
      mesh: MeshTable;
    }
  | {
      shader: ShaderText;
    }
  | {
      pixel: PixelHistory;
    }
  | {
      messages: MessageList;
    }
  | {
      profile: Profile;
    }
  | {
      listing: Listing;
    }
  | {
      compile: Compiled;
    }
  | {
      experiment: Experiment;
    }
  | {
      advice: Advice;
    }
  | {
      survey: Survey;
    }
  | {
      texels: Texels;
    };

export type Architecture = "immediate" | "tile_based" | "software";

export type Aspect = "colour" | "depth" | "stencil" | "plane0" | "plane1" | "plane2";

export interface AttachedFile {
  name: string;
  bytes: number;
}

export interface Blend {
  enabled: boolean;
  colour: Equation;
  alpha: Equation;
  /** Some of `rgba`. */
  write_mask: string;
}

export interface BothContents {
  a: Contents;
  b: Contents;
}

export interface BothEventId {
  a: EventId;
  b: EventId;
}

export interface BothFrameRange {
  a: FrameRange;
  b: FrameRange;
}

export interface Bottleneck {
  id: EventId;
  end: EventId;
  /** The labels of the groups around it, or else its target's name. */
  name: string;
  gpu_ns: Spread;
  bound_by: Limit;
  /** The evidence, as a sentence. */
  reason: string;
  trials: Trial[];
}

export interface BoundBuffer {
  resource: Named;
  offset: number;
  bytes: number;
  /** For texels or indices. */
  format?: string | null;
}

export interface BoundImage {
  role: Role;
  /** As in `colour 0`, or the shader's name for it. */
  slot: string;
  resource: Named;
  view: Named | null;
  shape: ImageShape;
  /** The format that it is used as. */
  format: string;
  mip: number;
  mips: number;
  layer: number;
  layers: number;
}

export interface BoundSampler {
  resource: Named;
  /** In the API's own words. */
  settings: Record<string, unknown>;
}

export interface BoundShader {
  stage: Stage;
  id: ShaderId;
  name: string;
  entry_point: string;
  descriptors: Descriptor[];
  /** Those outside blocks, which only OpenGL has. */
  uniforms?: Variable[];
  push_constants: Variable[];
  specialization: Variable[];
}

/** With any but `table`, the attachment is the file and the answer has no rows. */
export type BufferFormat = "table" | "csv" | "raw";

/** Some rows of a table. A cell is a number, a boolean, "NaN", "inf" or "-inf", or null where the data ends. */
export interface BufferTable {
  resource: Named;
  offset: number;
  bytes: number;
  /** The layout in use, as GLSL that may be changed and given back. */
  layout: string;
  /** The members that come before a block's last, unsized array. */
  header: Variable[];
  /** One for each scalar, as in `position.x` or `lights[2].colour.y`. */
  columns: string[];
  first_row: number;
  rows: unknown[][];
  total_rows: number;
}

/** Facts that change together, such as those of one uniform block. */
export interface Bundle {
  /** Of its facts' names and checksums. */
  checksum: number;
  facts: Fact[];
}

export interface CallDetails {
  event: Event;
  arguments: Record<string, unknown>;
  /** The objects that the arguments name. There, an id is a string. */
  resources: Named[];
}

export interface Capture {
  id: string;
  /** The file's name. */
  name: string;
  path: string;
  /** When it last joined the library, in seconds since 1970. */
  added: number;
  /** What `framelens info` says, or null with a `problem`. */
  summary: Summary | null;
  /** Why the file cannot be read now, as when it has been moved. */
  problem: string | null;
  /** Where it is replayed. */
  context: ReplayContext;
}

export interface CaptureList {
  captures: Capture[];
}

export interface CaptureSizes {
  file: number;
  /** Before compression. */
  records: number;
}

export interface Cause {
  kind: FactKind;
  /** As in `material.tint` or `blends[0].enabled`. */
  name: string;
  /** For contents, the name of what holds them. Null on a side that lacks it. */
  a: unknown;
  b: unknown;
  /** How much of some contents differs, or which lines of a shader. */
  details: string[];
  /** It changes from each of the neighbouring frames to the next too. */
  routine: boolean;
}

export interface ChannelSummary {
  /** `red`, `green`, `blue`, `alpha`, `depth` or `stencil`. */
  name: string;
  /** Of the finite values. Absent if there are none. */
  range: [number, number] | null;
  nans: number;
  infinities: number;
  /** The finite values in 256 equal steps over `range`. */
  histogram: number[];
}

export interface ClipSpace {
  /** Whether y grows towards the top of the target as it is shown, in the first viewport. */
  y_is_up: boolean;
  /** Whether the near plane is at z = -w, and not at 0. */
  depth_from_minus_one: boolean;
}

export interface Clock {
  device: string;
  architecture: Architecture;
  /** The step of its timestamps. */
  resolution_ns: number;
}

export type Compare = "never" | "less" | "equal" | "less_or_equal" | "greater" | "not_equal" | "greater_or_equal" | "always";

/** Whether a shader can take another's place. */
export interface Compiled {
  /** It compiles, and fits every pipeline of the frame that has the other. */
  ok: boolean;
  diagnostics: Diagnostic[];
}

export type Contents =
  | {
      image: {
        resource: ResourceId;
        mip: number;
        layer: number;
        aspect: Aspect;
      };
    }
  | {
      buffer: {
        resource: ResourceId;
        offset: number;
        bytes: number;
      };
    };

/** Of one invocation. */
export type Cost = ({
  /** No compiler for a GPU gave the figure. */
  estimate: boolean;
  value: number;
  /** As in `instructions` or `cycles`. */
  unit: string;
  statistics: Statistic[];
}) & (
  /** The driver if it tells, or else the estimate. */
  | {
      source: "best";
    }
  | {
      source: "driver";
    }
  /** RADV's compiler for an AMD chip, such as `navi21`, which need not be present. */
  | {
      source: "radv";
      family: string;
    }
  /** Arm's offline compiler for a core, such as `Mali-G78`. */
  | {
      source: "mali";
      core: string;
    }
  /** A count of the operations in the code. */
  | {
      source: "estimate";
    });

/** The compiler that says what one invocation costs. */
export type CostSource =
  /** The driver if it tells, or else the estimate. */
  | {
      source: "best";
    }
  | {
      source: "driver";
    }
  /** RADV's compiler for an AMD chip, such as `navi21`, which need not be present. */
  | {
      source: "radv";
      family: string;
    }
  /** Arm's offline compiler for a core, such as `Mali-G78`. */
  | {
      source: "mali";
      core: string;
    }
  /** A count of the operations in the code. */
  | {
      source: "estimate";
    };

export interface Counter {
  name: string;
  description: string;
  unit: string;
}

export interface DepthTest {
  test: boolean;
  write: boolean;
  compare: Compare;
  bounds: [Float, Float] | null;
}

export interface Descriptor {
  /** OpenGL has none. Its binding is a unit or a binding point, counted apart for each kind. */
  set: number | null;
  binding: number;
  /** Its place, if the binding is an array. */
  element: number | null;
  /** The shader's name for it. */
  name: string;
  /** As in `uniform_buffer` or `combined_image_sampler`. */
  kind: string;
  /** Whether the shader's code refers to it. */
  used: boolean;
  writable: boolean;
  image?: BoundImage | null;
  sampler?: BoundSampler | null;
  buffer?: BoundBuffer | null;
  /** The members of a uniform block. */
  values?: Variable[];
}

export interface Diagnostic {
  /** Counted from 1. */
  line: number | null;
  is_error: boolean;
  text: string;
}

export interface Diff {
  /** Those that were compared. The rest of the answer is about the last of them, or about none. */
  frames: BothFrameRange;
  first_difference: Difference | null;
  /** What else differs in the frames' results, where no event can be named. */
  unexplained: string | null;
  /** How the frame's pictures differ, if they do. */
  picture: OutputChange | null;
  /** How many events were paired and are given the same. */
  same: number;
  /** How many were not. */
  unlike: number;
  /** The first thousand of those, in order. Not all need change an output. */
  alignment: Pairing[];
  notes: string[];
}

export interface DiffRequest {
  /** The id of the second capture. By default, the first again. */
  other?: string | null;
  /** The second side's GPU, by part of its name. */
  other_device?: string | null;
  /** By default, each frame that both captures have, up to the first that differs. */
  frame?: number | null;
  /** The second side's frame, if it is another. */
  against?: number | null;
  /** The largest difference in a channel that counts as none. Colours run from 0 to 1. */
  tolerance?: number;
  /** In two frames of one capture, do not pass over what changes in every frame. */
  exact?: boolean;
}

export interface Difference {
  /** On a side that lacks the event, it is the one after which it would come. */
  a: EventId;
  b: EventId;
  relation: Relation;
  /** As the first side that has it shows it. */
  event: Event;
  /** The labels of the groups around it, from the outside in. */
  groups: string[];
  output: OutputChange;
  /** Empty if the two events are given the same. */
  causes: Cause[];
  /** The frames beside these change in the same way, and nothing in these changes in another. */
  routine: boolean;
}

/** How values become the eight bits of a picture. */
export interface Display {
  /** The values that show as black and white: by default 0 and 1, or 0 and 255 for integers. */
  range?: [number, number] | null;
  /** Some of `rgba`. One alone shows as grey, and without `a` the picture is opaque. */
  channels?: string | null;
  /** Treats the values as linear light, and encodes them for a screen. */
  gamma?: boolean;
}

export type Doubt =
  /** The repeats disagree, or the time is near the clock's step. */
  | "noise"
  /** The GPU shades a whole pass tile by tile, so part of one has no time of its own. */
  | "tile_based"
  /** A CPU's time, which says little about a GPU's. */
  | "software";

/** A draw's numbers, wherever the GPU got them. */
export interface Draw {
  indexed: boolean;
  /** Of indices, or else of vertices. */
  count: number;
  first: number;
  base_vertex: number;
  instances: number;
  first_instance: number;
}

/** A group or a pass in a list of events stands for all that it holds. Of two edits of one kind, the later wins. */
export type Edit = ({
  /** With none, it applies to every event of the frames that are asked about. */
  only?: EventRange[];
}) & (
  /** Leaves out the draws, dispatches, copies, clears and resolves among these events. */
  | {
      edit: "disable";
      events: EventRange[];
    }
  /** Draws sample a grey two-by-two texture in the place of each of theirs. */
  | {
      edit: "textures_2x2";
    }
  /** Draws sample no mip finer than this one. */
  | {
      edit: "clamp_mip";
      mip: number;
    }
  /** Fragment shaders write one colour and do nothing else. */
  | {
      edit: "flat_shader";
    }
  /** Draws reach one pixel at most: the first of their scissor. */
  | {
      edit: "scissor_1x1";
    }
  | {
      edit: "precision";
      shader: ShaderId;
      precision: Precision;
    }
  | {
      edit: "replace_shader";
      shader: ShaderId;
      source: ShaderSource;
    });

/** Stands for a list of edits in the routes that take no body. */
export interface EditKey {
  /** The same for the same edits, and empty for none. */
  key: string;
}

export interface EditList {
  edits: Edit[];
}

export type EntryKind = "folder" | "capture" | "program" | "file";

/** The words are as in `src_alpha`, `one_minus_dst_color` and `reverse_subtract`. */
export interface Equation {
  source: string;
  operation: string;
  destination: string;
}

export interface Event {
  id: EventId;
  name: string;
  kind: EventKind;
  /** The text of a group or a marker. */
  label?: string | null;
  /** The image that the event writes first. */
  target?: ResourceId | null;
  /** The group or pass that holds it. */
  parent?: EventId | null;
  /** For a group or a pass, the last event that it holds. */
  end?: EventId | null;
  draw?: Draw | null;
  /** The workgroup counts of a dispatch, or of a draw with mesh shaders. */
  groups?: [number, number, number] | null;
  /** Its place in a call that makes several draws, from 0. */
  draw_index?: number | null;
  /** It does not match the filter, and is listed only because it holds an event that does. */
  context?: boolean;
}

/** `FRAME:N`, both counted from 1. */
export type EventId = string;

export type EventKind = "draw" | "dispatch" | "copy" | "clear" | "resolve" | "present" | "begin_pass" | "next_subpass" | "end_pass" | "begin_group" | "end_group" | "marker" | "submit" | "execute" | "barrier" | "query" | "state";

export interface EventList {
  /** In execution order, so each group or pass comes before what it holds. */
  events: Event[];
  /** The frame's last event, if it has any. */
  last: EventId | null;
}

/** `FRAME:A-B` or `FRAME:N`, inclusive. */
export type EventRange = string;

/** With edits it has `time` and `picture`, and the attachment is the difference as a PNG. With none it has `passes`. */
export interface Experiment {
  clock: Clock;
  rounds: number;
  time: TimeChange | null;
  picture: PictureChange | null;
  passes: Bottleneck[];
  notes: string[];
}

export interface Fact {
  kind: FactKind;
  /** As in `material.tint` or `blends[0].enabled`. */
  name: string;
  /** For contents, the name of what holds them. Null for a long array. */
  value: unknown;
  /** Of the value or the contents. No id goes into it. */
  checksum: number;
  source?: FactSource | null;
}

export type FactKind =
  | "shader" | "uniform" | "texture" | "sampler" | "state" | "vertices" | "buffer"
  /** The event is in one frame only. */
  | "missing"
  /** The event is at another place in the frame. */
  | "order"
  /** A number in the call, such as a count or a clear colour. */
  | "argument"
  /** The format or size of what the event writes, or what that held before. */
  | "target";

/** Where more can be found out about a fact. */
export type FactSource =
  | {
      shader: ShaderId;
    }
  | {
      contents: Contents;
    };

export interface Failure {
  kind: FailureKind;
  message: string;
}

export type FailureKind =
  | "bad_request" | "bad_file"
  /** This driver or device cannot do it. */
  | "unsupported"
  /** The device was lost, or the replay process died. */
  | "crashed";

export type FileFormat =
  | "png" | "exr"
  /** Every mip and layer, unless one is chosen. */
  | "ktx2"
  /** The bytes as they are stored. */
  | "raw"
  /** The pixels of the PNG, four bytes each, with no header. */
  | "rgba8";

export interface Finding {
  kind: FindingKind;
  /** The one to look at comes first. */
  events: EventId[];
  resource: Named | null;
  summary: string;
  /** What was seen, in sentences. */
  evidence: string;
  /** The numbers in the evidence. */
  figures: Record<string, number>;
  /** An edit that removes the waste, and leaves the picture as it is. */
  edit: Edit | null;
  /** How the edit changes the frame's time. */
  gain: TimeChange | null;
}

export type FindingKind = "nan" | "unwritten_read" | "no_pixels" | "unread_target" | "redundant_binds" | "overdraw" | "no_mips";

export type Float = number | "NaN" | "inf" | "-inf";

export interface Folder {
  path: string;
  parent: string | null;
  /** Folders first, then by name. Hidden ones are included. */
  entries: FolderEntry[];
  /** There are more entries than the limit. */
  truncated: boolean;
}

export interface FolderEntry {
  name: string;
  path: string;
  kind: EntryKind;
  bytes: number;
}

/** Values as stored. Depth and stencil are those of the pass's attachment. */
export interface Fragment {
  /** Counted from 0 in each instance. Absent where the driver or the shaders do not give it. */
  primitive: number | null;
  front_facing: boolean;
  passed: boolean;
  rejected_by: Test | null;
  /** What the shader gave for this target, before blending. */
  output: [Float, Float, Float, Float] | null;
  /** The depth that is tested. */
  z: Float;
  /** Absent where the image had no contents yet. */
  before: [Float, Float, Float, Float] | null;
  after: [Float, Float, Float, Float];
  depth?: [Float, Float] | null;
  stencil?: [number, number] | null;
}

/** `A-B` or `A`, inclusive. */
export interface FrameRange {
  first: number;
  last: number;
}

export interface FrameTimes {
  /** The frame of the first entry. */
  first: number;
  /** From the end of each frame to the end of the next, while recording. Null for the first, whose start is unknown. */
  milliseconds: (number | null)[];
}

export interface Gpu {
  api: string;
  name: string;
  software: boolean;
}

export interface GpuList {
  gpus: Gpu[];
  /** Why an API has none. */
  problems: string[];
}

export interface GpuTime {
  frame: number;
  gpu_ns: number;
}

export interface GpuTimes {
  /** In order. */
  frames: GpuTime[];
}

export interface GpuTimesRequest {
  /** By default all. */
  frames?: FrameRange | null;
  edits?: Edit[];
}

/** The fixed functions, whether they were set in a pipeline or by commands. */
export interface Graphics {
  topology: Topology;
  /** The stages that the API's own transform, lighting or texturing does, for want of a shader. */
  fixed_stages?: Stage[];
  primitive_restart: boolean;
  patch_points: number | null;
  indices: BoundBuffer | null;
  attributes: VertexAttribute[];
  feedback: BoundBuffer[];
  clip_space: ClipSpace;
  /** These and the scissors count pixels from the top left of the target as it is shown. */
  viewports: Viewport[];
  scissors: Rectangle[];
  rasterizer: Rasterizer;
  multisample: Multisample;
  /** Absent when the test is off. */
  alpha_test?: AlphaTest | null;
  depth: DepthTest;
  /** For front and back faces. Absent when the test is off. */
  stencil: [StencilTest, StencilTest] | null;
  /** One for each colour target. */
  blends: Blend[];
  blend_constants: [Float, Float, Float, Float];
  logic_op: string | null;
  /** The pass, and the state that only this API has, in its own words. */
  more: Record<string, unknown>;
}

export type GraphicsApi = "vulkan" | "gl";

export interface ImageShape {
  format: string;
  width: number;
  height: number;
  depth: number;
  mips: number;
  /** Six for each cube. */
  layers: number;
  samples: number;
  cube: boolean;
  aspects: Aspect[];
}

export type Language = "glsl" | "hlsl" | "assembly" | "binary";

export interface Launch {
  /** By default the server's own machine. */
  on?: Machine;
  /** A path, a name to look for in PATH, or an Android package. No shell reads it or the arguments. */
  program: string;
  arguments?: string[];
  /** By default the server's. */
  folder?: string | null;
  /** Added to the server's. */
  environment?: Record<string, string>;
  mode: Mode;
  /** How many frames a flight recorder keeps. By default 120. */
  last_frames?: number | null;
  /** Each submit ends a frame, for programs that never present. */
  frames_end_at_submit?: boolean;
  /** By default whichever the program itself calls. */
  api?: GraphicsApi | null;
}

export interface LegendEntry {
  colour: [number, number, number];
  meaning: string;
  pixels: number;
  shader?: ShaderId | null;
}

export type Limit = "texturing" | "fragment_shading" | "geometry" | "unknown";

export interface Listing {
  id: ShaderId;
  stage: Stage;
  cost: Cost;
  /** What the text is, as in `Assembly` or `SPIR-V`. */
  title: string;
  /** Every instruction, also those that do nothing. */
  text: string;
}

/** `local`, `ssh:HOST` or `adb:SERIAL`. */
export type Machine = string;

/** A count is absent where the driver cannot give it. */
export interface Measured {
  id: EventId;
  /** For a pass or a group, the last event that it holds. */
  end?: EventId | null;
  /** A group's label, or else the call's name. */
  name: string;
  kind: EventKind;
  gpu_ns: Spread;
  /** Why the time should not be relied on, if it should not. */
  doubt?: Doubt | null;
  samples_passed: number | null;
  /** Those that were assembled from the inputs. */
  vertices: number | null;
  primitives: number | null;
  /** Those that were left after clipping. */
  rasterized_primitives: number | null;
  vertex_invocations: number | null;
  tessellation_patches: number | null;
  tessellation_invocations: number | null;
  geometry_invocations: number | null;
  task_invocations: number | null;
  mesh_invocations: number | null;
  fragment_invocations: number | null;
  compute_invocations: number | null;
  /** By the counter's name. */
  counters?: Record<string, number>;
}

/** With any but `table`, the attachment is the file and the answer has no rows. */
export type MeshFormat =
  | "table" | "csv" | "gltf" | "glb"
  /** For each corner of each primitive: x, y, z and w as 32-bit floats, then its row as a 32-bit integer. */
  | "corners";

export type MeshStage =
  | "vertex" | "tessellation" | "geometry"
  /** What the vertex shader is given. */
  | "input"
  /** After the last of those that the draw has. */
  | "output";

/** One row for each vertex that is drawn, in order. The first column, `index`, is null at a restart. */
export interface MeshTable {
  stage: MeshStage;
  /** The stages that this draw has. */
  stages: MeshStage[];
  instance: number;
  instances: number;
  topology: Topology;
  /** How many corners a primitive has: 1, 2 or 3. */
  corners: number;
  primitives: number;
  /** The attribute that is taken as the position. After any stage, it is in clip space. */
  position: string | null;
  /** One for each scalar, as in `position.x` or `lights[2].colour.y`. */
  columns: string[];
  first_row: number;
  rows: unknown[][];
  total_rows: number;
}

/** A part of a streamed answer. */
export type Message =
  /** The request has left the queue. */
  | {
      started: Record<string, never>;
    }
  /** The replay has finished this frame. */
  | {
      progress: {
        frame: number;
      };
    }
  /** How far a measurement has come, from 0 to 1. */
  | {
      share: number;
    }
  | {
      warning: string;
    }
  /** One frame's, as soon as it is known. A slow reader misses some, and `gpu_times` has them all. */
  | {
      gpu_time: GpuTime;
    }
  | {
      gpu_times: GpuTimes;
    }
  | {
      rgp_profile: RgpProfile;
    }
  | {
      answer: Answer;
    }
  /** The attachment, if there is one, is a PNG of both sides and their difference. */
  | {
      diff: Diff;
    }
  | {
      capture: Capture;
    }
  | {
      failure: Failure;
    }
  | {
      pass: ThumbnailPass;
    }
  /** The attachment is a PNG of `frame`, which is the nearest to `asked` that there is. */
  | {
      thumbnail: {
        asked: number;
        frame: number;
      };
    };

export interface Message2 {
  /** Absent for a call that is no event, such as one that makes an object. */
  event: EventId | null;
  call: string;
  severity: Severity;
  /** The name of the rule that is broken. */
  rule: string;
  text: string;
  resources: Named[];
}

export interface MessageList {
  messages: Message2[];
}

/** A count is absent where the driver cannot give it. */
export interface Metrics {
  gpu_ns: Spread;
  /** Why the time should not be relied on, if it should not. */
  doubt?: Doubt | null;
  samples_passed: number | null;
  /** Those that were assembled from the inputs. */
  vertices: number | null;
  primitives: number | null;
  /** Those that were left after clipping. */
  rasterized_primitives: number | null;
  vertex_invocations: number | null;
  tessellation_patches: number | null;
  tessellation_invocations: number | null;
  geometry_invocations: number | null;
  task_invocations: number | null;
  mesh_invocations: number | null;
  fragment_invocations: number | null;
  compute_invocations: number | null;
  /** By the counter's name. */
  counters?: Record<string, number>;
}

export type Mode = "whole_run" | "on_request" | "flight_recorder";

export interface Multisample {
  samples: number;
  mask: number;
  /** The least share of samples that are shaded apart. Absent when it is off. */
  shading: Float | null;
  alpha_to_coverage: boolean;
  alpha_to_one: boolean;
}

/** An object, with the program's name for it, or else its kind and id. */
export interface Named {
  id: ResourceId;
  name: string;
  /** `image`, `buffer`, `shader`, or the API's own word, as in `image_view` or `pipeline`. */
  kind: string;
}

export interface Note {
  at: NotePlace;
  text?: string;
  bookmark?: boolean;
}

export interface NoteList {
  /** In the capture's order, with one at most for each place. */
  notes: Note[];
}

/** `capture`, a frame such as `5`, or an event such as `5:12`. */
export type NotePlace = string;

export interface Output {
  /** As in `colour 0`, or the shader's name for it. It differs for each of an event's outputs. */
  slot: string;
  contents: Contents;
}

export interface OutputChange {
  /** As in `colour 0`. */
  slot: string;
  /** The first side's name for the image or buffer. */
  name: string;
  contents: BothContents;
  /** The events after which they were read. */
  at: BothEventId;
  /** Of pixels, or of a buffer's 32-bit words. */
  different: number;
  total: number;
  /** Of one channel, or of a word as a float. */
  largest: Float;
  /** The first pixel that differs. */
  pixel: [number, number] | null;
  /** The first word that differs, in bytes from the start of the range. */
  offset: number | null;
}

export type Overlay = "highlight" | "wireframe" | "depth" | "stencil" | "backface" | "viewport" | "nan" | "overdraw" | "triangle_size" | "shaders";

export interface PackageList {
  /** The debuggable ones, by name. */
  packages: string[];
}

export interface Pairing {
  a: EventId | null;
  b: EventId | null;
  relation: Relation;
}

/** One two-dimensional part of an image. What is absent is as the event uses it. */
export interface Part {
  /** An image, a view of one, or a buffer. By default, the event's first target. */
  resource?: ResourceId | null;
  mip?: number | null;
  /** The array layer, cube face or depth slice. */
  layer?: number | null;
  /** By default colour is resolved, and anything else shows its first sample. */
  sample?: number | null;
  aspect?: Aspect | null;
}

export interface PictureChange {
  image: Shown;
  changed_pixels: number;
  pixels: number;
  /** Of one channel. */
  largest_difference: number;
  rms: number;
  /** Absent when nothing differs. */
  psnr: number | null;
}

export interface PipelineState {
  event: Event;
  pipeline: Named | null;
  shaders: BoundShader[];
  /** Absent for a dispatch, and where nothing is bound for drawing. */
  graphics: Graphics | null;
  /** The attachments of the pass, or else the images that the event writes or presents. */
  targets: BoundImage[];
  /** The images that the event reads. */
  inputs: BoundImage[];
}

/** Values as stored. Depth and stencil are those of the pass's attachment. */
export interface PixelEvent {
  event: EventId;
  name: string;
  kind: EventKind;
  /** The labels of the groups around it, outermost first. */
  groups: string[];
  /** How it uses the image. */
  role: Role;
  /** For a draw, whether any fragment passed every test. */
  passed: boolean;
  /** If none did, the furthest test that one reached. */
  rejected_by: Test | null;
  /** Absent where the image had no contents yet. */
  before: [Float, Float, Float, Float] | null;
  after: [Float, Float, Float, Float];
  depth?: [Float, Float] | null;
  stencil?: [number, number] | null;
  fragments: Fragment[];
  /** What could not be found out, and why. */
  note?: string | null;
}

export interface PixelHistory {
  image: Shown;
  x: number;
  y: number;
  history: PixelEvent[];
}

/** `half` rounds on any driver. The last three are GLSL's qualifiers, which leave the choice to the driver where the
 * language has them, and are otherwise the same as `full` or `half`. */
export type Precision = "half" | "full" | "highp" | "mediump" | "lowp";

export interface Profile {
  clock: Clock;
  repeats: number;
  frame: Metrics;
  /** One for each action that the GPU runs. */
  events: Measured[];
  passes: Measured[];
  groups: Measured[];
  selection: Selected | null;
  shaders: ShaderCost[];
  /** The hardware counters that were read. */
  counters: Counter[];
  /** What the figures cannot tell on this driver, and what is missing. */
  notes: string[];
}

/** With any but `table`, the attachment is the file. */
export type ProfileFormat =
  | "table" | "csv"
  /** A trace that Perfetto opens. */
  | "trace";

export interface Rasterizer {
  discard: boolean;
  /** `fill`, `line` or `point`. */
  polygon_mode: string;
  cull_front: boolean;
  cull_back: boolean;
  /** As the target is shown. */
  front_clockwise: boolean;
  depth_clamp: boolean;
  /** The constant factor, the clamp and the slope factor. Absent when it is off. */
  depth_bias: [Float, Float, Float] | null;
  line_width: Float;
}

export interface RecordedDevice {
  name: string;
  api_version: string;
  vendor_id: number;
  device_id: number;
  driver_version: number;
}

export interface Rectangle {
  x: number;
  y: number;
  width: number;
  height: number;
}

export type Relation = "same" | "changed" | "moved" | "only_in_a" | "only_in_b";

/** A machine and one of its GPUs. */
export interface ReplayContext {
  on: Machine;
  /** Part of its name. By default, the one that recorded. */
  device?: string | null;
}

/** An object, with the program's name for it, or else its kind and id. */
export interface Resource {
  id: ResourceId;
  name: string;
  /** `image`, `buffer`, `shader`, or the API's own word, as in `image_view` or `pipeline`. */
  kind: string;
  /** Of its contents, tightly packed. */
  bytes?: number | null;
  image?: ImageShape | null;
  /** The name of the call that made it. */
  made_by: string;
  /** How many events of the frame read it. */
  reads: number;
  writes: number;
}

export interface ResourceDetails {
  resource: Resource;
  /** Of the call that made it. */
  arguments: Record<string, unknown>;
  /** What it was made from, and what was made from it. */
  related: Named[];
  uses: Use[];
}

export type ResourceId = string;

export interface ResourceList {
  resources: Resource[];
}

export interface RgpCreate {
  frame: number;
  /** An event of the submit to trace. By default, the submit with the most draws and dispatches. */
  at?: EventId | null;
}

export interface RgpLink {
  /** It changes whenever anything else here does. */
  version: number;
  state: RgpState;
  /** The frame whose profile was opened last. */
  frame: number | null;
  /** The event that the user last selected in RGP. */
  selected: EventId | null;
  /** It grows with each selection in RGP, also of the same event again. */
  selections: number;
  /** How RGP ended, if it failed. */
  failure: string | null;
}

export interface RgpOpen {
  frame: number;
}

export interface RgpProfile {
  frame: number;
  bytes: number;
  /** The one submit that it shows. Null for a profile of the whole frame. */
  events: EventRange | null;
}

export interface RgpProfileList {
  /** By frame. */
  profiles: RgpProfile[];
}

export interface RgpSelect {
  at: EventId;
}

export interface RgpSelected {
  /** False if RGP is not connected, or has no number for the event. */
  sent: boolean;
}

export interface RgpSettings {
  /** The page shows RGP's actions only while this is set. */
  enabled: boolean;
  /** RGP's executable. */
  path: string | null;
}

/** What is left out stays as it is. */
export interface RgpSettingsChange {
  enabled?: boolean | null;
  /** It must be an executable file. */
  path?: string | null;
}

export type RgpState =
  | "closed" | "connected"
  /** RGP runs, and is not connected. */
  | "started";

export type Role =
  | "vertices" | "indices" | "indirect" | "condition" | "uniform" | "sampled" | "storage" | "input_attachment" | "colour_target" | "depth_target" | "feedback" | "clear" | "copy" | "resolve" | "barrier" | "present"
  /** A pipeline, shader, sampler or other object without contents. */
  | "bound";

export interface Rows {
  first?: number;
  /** By default, all the rest. */
  count?: number | null;
}

export interface Saved {
  event: EventId;
  resource: ResourceId;
  /** Absent for a buffer. */
  image: Shown | null;
  /** What the overlay's colours mean. */
  legend: LegendEntry[];
}

/** A count is absent where the driver cannot give it. */
export interface Selected {
  events: EventRange[];
  gpu_ns: Spread;
  /** Why the time should not be relied on, if it should not. */
  doubt?: Doubt | null;
  samples_passed: number | null;
  /** Those that were assembled from the inputs. */
  vertices: number | null;
  primitives: number | null;
  /** Those that were left after clipping. */
  rasterized_primitives: number | null;
  vertex_invocations: number | null;
  tessellation_patches: number | null;
  tessellation_invocations: number | null;
  geometry_invocations: number | null;
  task_invocations: number | null;
  mesh_invocations: number | null;
  fragment_invocations: number | null;
  compute_invocations: number | null;
  /** By the counter's name. */
  counters?: Record<string, number>;
}

export type Severity = "error" | "warning" | "performance";

export interface ShaderCost {
  id: ShaderId;
  name: string;
  stage: Stage;
  /** How many events use it. */
  events: number;
  /** For a fragment shader its fragments, for a vertex shader its vertices, and so on. */
  invocations: number | null;
  /** The summed time of those events. */
  gpu_ns: number;
  cost: Cost;
  /** The invocations times the cost of one. */
  total: number | null;
}

export interface ShaderFile {
  name: string;
  /** `glsl`, `hlsl`, `spirv`, or another language's name in lower case. */
  language: string;
  text: string;
}

export type ShaderForm =
  | "source" | "glsl" | "hlsl" | "assembly"
  /** The source if there is some, or else GLSL, or else assembly. */
  | "best"
  /** The attachment is the SPIR-V, and there is no text. */
  | "binary";

/** An object's id. Code that is no object of its own has its pipeline's id and its stage, as in `57.fragment`. */
export type ShaderId = string;

export interface ShaderSource {
  language: Language;
  /** A binary's bytes are in base64. */
  text: string;
}

export interface ShaderText {
  id: ShaderId;
  name: string;
  stage: Stage;
  entry_point: string;
  form: ShaderForm;
  /** The forms that may be asked for. */
  forms: ShaderForm[];
  /** Only source may have several. */
  files: ShaderFile[];
}

/** A [`Part`] with nothing left to choose. */
export interface Shown {
  resource: Named;
  shape: ImageShape;
  mip: number;
  layer: number;
  /** Absent where there is only one, or they are resolved. */
  sample: number | null;
  aspect: Aspect;
  width: number;
  height: number;
  /** The format that it is read as. */
  format: string;
}

export interface Spread {
  median: number;
  low: number;
  high: number;
}

export type Stage = "vertex" | "tessellation_control" | "tessellation_evaluation" | "geometry" | "task" | "mesh" | "fragment" | "compute";

export interface Statistic {
  name: string;
  value: number;
  description: string;
}

export type StencilOp = "keep" | "zero" | "replace" | "increment_and_clamp" | "decrement_and_clamp" | "invert" | "increment_and_wrap" | "decrement_and_wrap";

export interface StencilTest {
  compare: Compare;
  reference: number;
  compare_mask: number;
  write_mask: number;
  on_fail: StencilOp;
  on_depth_fail: StencilOp;
  on_pass: StencilOp;
}

export interface Summary {
  api: string;
  frames: FrameRange;
  complete: boolean;
  /** The frames that a replay can start at. */
  keyframes: number[];
  /** Why recording ended before the program did. */
  stopped: string | null;
  command: string[];
  pid: number;
  device: RecordedDevice | null;
  devices: RecordedDevice[];
  sizes: CaptureSizes;
  format_version: number;
  recorded_by: string;
  /** `present` or `submit`. */
  frame_end: string;
  memory_tracking: string;
  hidden_extensions: string[];
  /** What the program did and the capture lacks. */
  unrecorded: string[];
  attachments: AttachedFile[];
}

export interface Survey {
  /** The events that make the frame's results, in order. Uploads are not among them: they show in the facts. */
  steps: SurveyStep[];
  /** What steps share is given once. */
  bundles: Bundle[];
  outputs: Output[][];
}

export interface SurveyStep {
  id: EventId;
  kind: EventKind;
  /** The event before it, at which its outputs are as it finds them. */
  previous: EventId | null;
  /** A checksum of its kind, its debug groups, its shaders and its size, which animation leaves alone. */
  identity: number;
  /** Places among the bundles. */
  bundles: number[];
  /** A place among the outputs. */
  outputs: number;
  /** A checksum of its outputs after it, if the next step has others. */
  result?: number | null;
}

export interface Target {
  id: string;
  command: string[];
  on: Machine;
  /** The process that uses the GPU, once there is one. */
  pid: number | null;
  /** It was launched by this server, which can therefore stop it and show its output. */
  launched: boolean;
  mode: Mode;
  status: TargetStatus;
  /** As `framelens capture` gives it: 128 + N for signal N, and 3 if nothing was recorded. */
  exit_status: number | null;
  /** How many frames have ended. */
  frames: number;
  /** Over the last half second, once the target has been asked for by its id. */
  frames_per_second: number | null;
  capturing: boolean;
  /** Triggers that have not yet given a capture. */
  pending_triggers: number;
  /** Why the last trigger gave no capture. */
  trigger_failure: string | null;
  /** The end of what the program and framelens have printed. Empty in a list. */
  output: string;
  /** The oldest first. */
  captures: Capture[];
}

export interface TargetList {
  targets: Target[];
}

export type TargetStatus =
  | "running" | "ended"
  /** It has not used the GPU yet, and cannot be triggered. */
  | "starting"
  /** It has been asked to end, or its captures are being saved. */
  | "stopping";

/** In the order that a fragment meets them. */
export type Test = "depth_clip" | "culling" | "scissor" | "sample_mask" | "discard" | "alpha_to_coverage" | "alpha_test" | "depth_bounds" | "stencil" | "depth";

export interface TexelValue {
  image: Shown;
  x: number;
  y: number;
  /** Red, green, blue and alpha as stored. Depth and stencil come first. */
  value: [Float, Float, Float, Float];
  /** The bytes of the texel, or of its compressed block, in hexadecimal. */
  bytes: string;
}

/** The attachment holds the texels, in tightly packed rows from the top. */
export interface Texels {
  image: Shown;
  /** Where each channel's bits lie, or which blocks they are compressed in. */
  encoding: unknown;
}

export interface TextureSummary {
  image: Shown;
  channels: ChannelSummary[];
}

export interface ThumbnailPass {
  /** The last frame replayed, or 0. */
  reached: number;
  /** No more thumbnails will come. */
  done: boolean;
  /** Why it ended early. */
  failure: Failure | null;
}

export interface TimeChange {
  before_ns: Spread;
  after_ns: Spread;
  /** After less before. Its `low` and `high` are the confidence interval. */
  change_ns: Spread;
  change_percent: Spread;
  confidence: number;
  verdict: TimeVerdict;
}

export type TimeVerdict = "faster" | "slower" | "no_change";

export type Topology = "points" | "lines" | "line_strip" | "line_loop" | "triangles" | "triangle_strip" | "triangle_fan" | "quads" | "quad_strip" | "polygon" | "lines_with_adjacency" | "line_strip_with_adjacency" | "triangles_with_adjacency" | "triangle_strip_with_adjacency" | "patches";

export interface Trial {
  /** As an edit names itself, such as `flat_shader`. */
  edit: string;
  time: TimeChange;
}

/** `{}` captures the next frame, or saves a flight recorder's last frames. */
export interface TriggerRequest {
  after_seconds?: number | null;
  at_frame?: number | null;
  /** How many frames, on request. By default 1. For a flight recorder, the last so many of those that it keeps. */
  count?: number | null;
}

export interface TrimRequest {
  frames: FrameRange;
  /** By default a free name beside the capture. A relative path starts at the capture's folder. */
  path?: string | null;
  /** Replace a file that is at `path`. */
  overwrite?: boolean;
}

export interface Use {
  event: EventId;
  role: Role;
  writes: boolean;
}

/** A named value, with its parts if it is a structure or an array. */
export interface Variable {
  name: string;
  /** As GLSL writes it. */
  type: string;
  offset: number;
  /** A cell as in a [`Table`], a list of them for a vector, or a list of columns for a matrix. */
  value?: unknown;
  members?: Variable[];
  /** How many elements of a long array are left out. */
  omitted?: number | null;
}

export interface VertexAttribute {
  location: number;
  /** Absent if the shader does not read it. */
  name: string | null;
  format: string;
  binding: number;
  offset: number;
  stride: number;
  /** How many instances share a value. Absent if it goes by vertex. */
  divisor: number | null;
  buffer: BoundBuffer | null;
  /** Where its values come from, if they are in no buffer. */
  source?: string | null;
}

/** Whatever is asked `at` an event is shown as it is just after that event. */
export type View =
  /** The events that match, with the groups and passes around them. With no filter, the actions. */
  | {
      view: "events";
      frame: number;
      filter?: string | null;
      /** With no filter, every event. */
      all?: boolean;
    }
  | {
      view: "call";
      at: EventId;
    }
  | {
      view: "state";
      at: EventId;
    }
  | {
      view: "resources";
      frame: number;
    }
  | {
      view: "resource";
      frame: number;
      id: ResourceId;
    }
  /** The range and histogram of a part of an image. */
  | {
      view: "texture";
      at: EventId;
      part?: Part;
    }
  | {
      view: "texel";
      at: EventId;
      part?: Part;
      x: number;
      y: number;
    }
  /** The attachment is the file. */
  | {
      view: "save";
      at: EventId;
      part?: Part;
      format: FileFormat;
      display?: Display;
      overlay?: Overlay | null;
    }
  | {
      view: "buffer";
      at: EventId;
      resource: ResourceId;
      /** By default, the start of the range that the event binds, or else of the buffer. */
      offset?: number | null;
      bytes?: number | null;
      /** GLSL members or structures. By default, the type that the event's shaders give the buffer. */
      layout?: string | null;
      rows?: Rows;
      format?: BufferFormat;
    }
  | {
      view: "mesh";
      at: EventId;
      stage?: MeshStage;
      /** Counted from the draw's first. */
      instance?: number;
      rows?: Rows;
      format?: MeshFormat;
    }
  | {
      view: "shader";
      frame: number;
      id: ShaderId;
      /** Picks an entry point where the shader has several. */
      stage?: Stage | null;
      form?: ShaderForm;
    }
  /** The history of a pixel from the start of the frame. */
  | {
      view: "pixel";
      at: EventId;
      part?: Part;
      x: number;
      y: number;
    }
  /** What the validation layer says about the frame. */
  | {
      view: "messages";
      frame: number;
    }
  | {
      view: "profile";
      frame: number;
      /** How often each time is taken, after a warm-up. */
      repeats?: number | null;
      /** Events to measure as one. */
      selection?: EventRange[];
      /** Hardware counters to read, by part of their names. */
      counters?: string[];
      cost?: CostSource;
      format?: ProfileFormat;
    }
  /** A shader's instructions, as a compiler gives them. */
  | {
      view: "listing";
      frame: number;
      id: ShaderId;
      stage?: Stage | null;
      cost?: CostSource;
    }
  /** Checks a replacement for a shader. */
  | {
      view: "compile";
      frame: number;
      id: ShaderId;
      source: ShaderSource;
    }
  /** Runs the frame with and without the request's edits. With none, it searches for each pass's bottleneck. */
  | {
      view: "experiment";
      frame: number;
      rounds?: number | null;
    }
  /** Looks for faults and waste in the frame. */
  | {
      view: "advice";
      frame: number;
      /** How often each gain is timed. With 0, none is. */
      rounds?: number | null;
    }
  /** What each event is given and what it writes, for comparing frames. */
  | {
      view: "survey";
      frame: number;
      /** One event alone, with every element of its arrays, every mip of its textures, and what its outputs held. */
      only?: EventId | null;
    }
  /** A part of an image as it is stored, with the way to read it. */
  | {
      view: "texels";
      at: EventId;
      part?: Part;
    };

export interface Viewport {
  x: Float;
  y: Float;
  width: Float;
  height: Float;
  depth: [Float, Float];
}

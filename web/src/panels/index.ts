// To add a panel, write its component and give it a line here.

import {
  Bookmark,
  Box,
  Braces,
  Code,
  FlaskConical,
  Gauge,
  GitCompareArrows,
  History,
  Image,
  Library,
  Lightbulb,
  ListTree,
  MessageSquareWarning,
  Pencil,
  Table2,
  Workflow,
  type LucideIcon,
} from "lucide-preact";
import type { FunctionComponent } from "preact";
import { BufferPanel } from "./buffer/BufferPanel";
import { CallPanel } from "./CallPanel";
import { EditsPanel } from "./EditsPanel";
import { EventsPanel } from "./events/EventsPanel";
import { ExperimentPanel } from "./experiment/ExperimentPanel";
import { AdvicePanel } from "./finding/AdvicePanel";
import { DiffPanel } from "./finding/DiffPanel";
import { HistoryPanel } from "./history/HistoryPanel";
import { MeshPanel } from "./mesh/MeshPanel";
import { MessagesPanel } from "./MessagesPanel";
import { NotesPanel } from "./NotesPanel";
import { PipelinePanel } from "./pipeline/PipelinePanel";
import { ProfilePanel } from "./profile/ProfilePanel";
import { ResourcesPanel } from "./resources/ResourcesPanel";
import { ShaderPanel } from "./shader/ShaderPanel";
import { TexturePanel } from "./texture/TexturePanel";

export type Region = "centre" | "left" | "below" | "right";

export interface Panel {
  id: string;
  title: string;
  icon: LucideIcon;
  key: string;
  /** Where it goes in the default layout. The first panel of a region is its front one. */
  region: Region;
  component: FunctionComponent;
}

export const PANELS: Panel[] = [
  { id: "texture", title: "Texture", icon: Image, key: "1", region: "centre", component: TexturePanel },
  { id: "pipeline", title: "Pipeline", icon: Workflow, key: "2", region: "centre", component: PipelinePanel },
  { id: "mesh", title: "Mesh", icon: Box, key: "3", region: "centre", component: MeshPanel },
  { id: "buffer", title: "Buffer", icon: Table2, key: "4", region: "centre", component: BufferPanel },
  { id: "shader", title: "Shader", icon: Code, key: "5", region: "centre", component: ShaderPanel },
  { id: "resources", title: "Resources", icon: Library, key: "6", region: "centre", component: ResourcesPanel },
  {
    id: "messages",
    title: "Messages",
    icon: MessageSquareWarning,
    key: "7",
    region: "centre",
    component: MessagesPanel,
  },
  { id: "profile", title: "Profile", icon: Gauge, key: "8", region: "centre", component: ProfilePanel },
  { id: "experiment", title: "Experiment", icon: FlaskConical, key: "9", region: "centre", component: ExperimentPanel },
  { id: "diff", title: "Diff", icon: GitCompareArrows, key: "0", region: "centre", component: DiffPanel },
  { id: "advice", title: "Advice", icon: Lightbulb, key: "V", region: "centre", component: AdvicePanel },
  { id: "events", title: "Events", icon: ListTree, key: "E", region: "left", component: EventsPanel },
  { id: "call", title: "Call", icon: Braces, key: "C", region: "below", component: CallPanel },
  { id: "notes", title: "Notes", icon: Bookmark, key: "N", region: "below", component: NotesPanel },
  { id: "edits", title: "Edits", icon: Pencil, key: "X", region: "below", component: EditsPanel },
  { id: "history", title: "Pixel history", icon: History, key: "H", region: "right", component: HistoryPanel },
];

export const panelWithId = (id: string | undefined) => PANELS.find((panel) => panel.id === id);

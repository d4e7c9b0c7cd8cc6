//! Render passes in one form, whether they are objects of either version or dynamic rendering.

use crate::{State, View};
use framelens_vulkan_api::{Call, Raw, Typed, chain, slice, vk};

/// Attachments are given by their place in the pass, which may hold none.
#[derive(Clone, Debug, Default)]
pub struct Subpass {
    pub colours: Vec<u32>,
    resolves: Vec<u32>,
    pub depth: Option<u32>,
}

#[derive(Clone, Copy, Debug)]
pub struct Attachment {
    stored: bool,
    /// The layouts that the pass leaves: of colour or depth, and of stencil.
    pub final_layouts: Option<[vk::ImageLayout; 2]>,
}

#[derive(Clone, Debug, Default)]
pub struct RenderPass {
    pub attachments: Vec<Attachment>,
    pub subpasses: Vec<Subpass>,
}

macro_rules! describe {
    ($info:expr, $stencil_layout:expr) => {{
        let attachments = slice($info.attachments, $info.attachment_count).iter().map(|attachment| Attachment {
            stored: attachment.store_op == vk::AttachmentStoreOp::STORE,
            final_layouts: Some([
                attachment.final_layout,
                $stencil_layout(attachment).unwrap_or(attachment.final_layout),
            ]),
        });
        let subpasses = slice($info.subpasses, $info.subpass_count).iter().map(|subpass| Subpass {
            colours: slice(subpass.color_attachments, subpass.color_attachment_count)
                .iter()
                .map(|used| used.attachment)
                .collect(),
            resolves: slice(subpass.resolve_attachments, subpass.color_attachment_count)
                .iter()
                .map(|used| used.attachment)
                .collect(),
            depth: subpass
                .depth_stencil_attachment
                .as_ref()
                .map(|used| used.attachment)
                .filter(|&index| index != vk::ATTACHMENT_UNUSED),
        });
        RenderPass { attachments: attachments.collect(), subpasses: subpasses.collect() }
    }};
}

impl RenderPass {
    pub unsafe fn new(info: &vk::RenderPassCreateInfo) -> Self {
        describe!(info, |_| None)
    }

    pub unsafe fn new2(info: &vk::RenderPassCreateInfo2) -> Self {
        describe!(info, |attachment: &vk::AttachmentDescription2| {
            chain::find::<vk::AttachmentDescriptionStencilLayout>(attachment.next).map(|own| own.stencil_final_layout)
        })
    }
}

impl Subpass {
    pub fn has_colour(&self) -> bool {
        self.colours.iter().any(|&index| index != vk::ATTACHMENT_UNUSED)
    }
}

/// A render pass that has begun.
#[derive(Clone, Debug, Default)]
pub struct Pass {
    pub form: RenderPass,
    pub views: Vec<Option<View>>,
}

impl Pass {
    pub unsafe fn begun_by(call: &mut Call, state: &State) -> Option<Pass> {
        match call.typed() {
            Typed::CmdBeginRenderPass(a) => Self::of_object(&*a.render_pass_begin, state),
            Typed::CmdBeginRenderPass2(a) => Self::of_object(&*a.render_pass_begin, state),
            Typed::CmdBeginRendering(a) => Some(Self::dynamic(&*a.rendering_info, state)),
            _ => None,
        }
    }

    unsafe fn of_object(info: &vk::RenderPassBeginInfo, state: &State) -> Option<Pass> {
        let view = |id| state.views.get(&id).copied();
        let views = match chain::find::<vk::RenderPassAttachmentBeginInfo>(info.next)
            .filter(|late| late.attachment_count > 0)
        {
            Some(late) => slice(late.attachments, late.attachment_count).iter().map(|id| view(id.raw())).collect(),
            None => state.framebuffers.get(&info.framebuffer.raw())?.iter().map(|&id| view(id)).collect(),
        };
        Some(Pass { form: state.render_passes.get(&info.render_pass.raw())?.clone(), views })
    }

    unsafe fn dynamic(info: &vk::RenderingInfo, state: &State) -> Pass {
        let (mut pass, mut subpass) = (Pass::default(), Subpass::default());
        let mut add = |view: vk::ImageView, stored: bool| {
            pass.views.push(state.views.get(&view.raw()).copied());
            pass.form.attachments.push(Attachment { stored, final_layouts: None });
            pass.views.len() as u32 - 1
        };
        for colour in slice(info.color_attachments, info.color_attachment_count) {
            let resolve = if colour.resolve_mode.is_empty() { Raw::of(0) } else { colour.resolve_image_view };
            subpass.colours.push(add(colour.image_view, colour.store_op == vk::AttachmentStoreOp::STORE));
            subpass.resolves.push(add(resolve, true));
        }
        let mut depth_or_stencil =
            [info.depth_attachment, info.stencil_attachment].into_iter().filter_map(|one| one.as_ref());
        subpass.depth = depth_or_stencil.find(|one| one.image_view.raw() != 0).map(|one| add(one.image_view, true));
        pass.form.subpasses.push(subpass);
        pass
    }

    pub fn view(&self, index: u32) -> Option<View> {
        self.views.get(index as usize).copied().flatten()
    }

    /// What a draw in a subpass writes first: its first colour attachment, or else its depth attachment.
    pub fn first_target(&self, subpass: usize) -> Option<View> {
        let subpass = self.form.subpasses.get(subpass)?;
        subpass.colours.iter().chain(&subpass.depth).find_map(|&index| self.view(index))
    }

    /// The colour image that holds the result of the pass once it has ended.
    pub fn result(&self) -> Option<View> {
        let kept =
            |&index: &u32| self.form.attachments.get(index as usize).filter(|one| one.stored).and(self.view(index));
        self.form.subpasses.iter().rev().find_map(|subpass| {
            let mut slots = subpass.colours.iter().enumerate();
            slots.find_map(|(slot, colour)| subpass.resolves.get(slot).and_then(kept).or_else(|| kept(colour)))
        })
    }
}

//! Render passes in one form, whether they are objects of either version or dynamic rendering.

use crate::{State, View};
use framelens_vulkan_api::vk::{self, ImageAspectFlags as Aspects};
use framelens_vulkan_api::{Call, Id, Raw, Typed, chain, slice};

/// Attachments are given by their place in the pass, which may hold none.
#[derive(Clone, Debug, Default)]
pub struct Subpass {
    pub colours: Vec<u32>,
    pub resolves: Vec<u32>,
    pub depth: Option<u32>,
    pub depth_layout: vk::ImageLayout,
    /// Dynamic rendering may leave out one aspect of its depth and stencil image.
    pub left_out: Aspects,
    pub depth_resolve: Option<u32>,
    pub inputs: Vec<(u32, vk::ImageLayout)>,
    pub view_mask: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct Attachment {
    stored: bool,
    /// What the pass clears when it begins, whether or not the image has that aspect.
    pub cleared: Aspects,
    /// The pass does not load its colour or depth.
    pub discarded: bool,
    /// The layouts that the pass leaves: of colour or depth, and of stencil.
    pub final_layouts: Option<[vk::ImageLayout; 2]>,
}

#[derive(Clone, Debug, Default)]
pub struct RenderPass {
    pub attachments: Vec<Attachment>,
    pub subpasses: Vec<Subpass>,
}

fn cleared_by(operation: vk::AttachmentLoadOp, aspects: Aspects) -> Aspects {
    if operation == vk::AttachmentLoadOp::CLEAR { aspects } else { Aspects::empty() }
}

macro_rules! describe {
    ($info:expr, $stencil_layout:expr) => {{
        let attachments = slice($info.attachments, $info.attachment_count).iter().map(|attachment| Attachment {
            stored: attachment.store_op == vk::AttachmentStoreOp::STORE,
            cleared: cleared_by(attachment.load_op, Aspects::COLOR | Aspects::DEPTH)
                | cleared_by(attachment.stencil_load_op, Aspects::STENCIL),
            discarded: attachment.load_op == vk::AttachmentLoadOp::DONT_CARE
                && attachment.stencil_load_op != vk::AttachmentLoadOp::LOAD,
            final_layouts: Some([
                attachment.final_layout,
                $stencil_layout(attachment).unwrap_or(attachment.final_layout),
            ]),
        });
        let subpasses = slice($info.subpasses, $info.subpass_count).iter().map(|subpass| {
            let depth = subpass.depth_stencil_attachment.as_ref();
            Subpass {
                colours: slice(subpass.color_attachments, subpass.color_attachment_count)
                    .iter()
                    .map(|used| used.attachment)
                    .collect(),
                resolves: slice(subpass.resolve_attachments, subpass.color_attachment_count)
                    .iter()
                    .map(|used| used.attachment)
                    .collect(),
                depth: depth.map(|used| used.attachment).filter(|&index| index != vk::ATTACHMENT_UNUSED),
                depth_layout: depth.map(|used| used.layout).unwrap_or_default(),
                inputs: slice(subpass.input_attachments, subpass.input_attachment_count)
                    .iter()
                    .map(|used| (used.attachment, used.layout))
                    .collect(),
                ..Subpass::default()
            }
        });
        RenderPass { attachments: attachments.collect(), subpasses: subpasses.collect() }
    }};
}

impl RenderPass {
    pub unsafe fn new(info: &vk::RenderPassCreateInfo) -> Self {
        let mut pass = describe!(info, |_| None);
        let views = chain::find::<vk::RenderPassMultiviewCreateInfo>(info.next);
        let masks = views.map_or(&[][..], |views| slice(views.view_masks, views.subpass_count));
        pass.subpasses.iter_mut().zip(masks).for_each(|(subpass, &mask)| subpass.view_mask = mask);
        pass
    }

    pub unsafe fn new2(info: &vk::RenderPassCreateInfo2) -> Self {
        let mut pass = describe!(info, |attachment: &vk::AttachmentDescription2| {
            chain::find::<vk::AttachmentDescriptionStencilLayout>(attachment.next).map(|own| own.stencil_final_layout)
        });
        for (subpass, given) in pass.subpasses.iter_mut().zip(slice(info.subpasses, info.subpass_count)) {
            let resolve = chain::find::<vk::SubpassDescriptionDepthStencilResolve>(given.next);
            subpass.depth_resolve =
                resolve.and_then(|own| Some(own.depth_stencil_resolve_attachment.as_ref()?.attachment));
            subpass.view_mask = given.view_mask;
        }
        pass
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
    /// The render pass object, or zero for dynamic rendering.
    pub object: Id,
    pub area: vk::Rect2D,
    pub layers: u32,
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
        let (early, layers) = state.framebuffers.get(&info.framebuffer.raw())?;
        let views = match chain::find::<vk::RenderPassAttachmentBeginInfo>(info.next)
            .filter(|late| late.attachment_count > 0)
        {
            Some(late) => slice(late.attachments, late.attachment_count).iter().map(|id| view(id.raw())).collect(),
            None => early.iter().map(|&id| view(id)).collect(),
        };
        let object = info.render_pass.raw();
        Some(Pass {
            form: state.render_passes.get(&object)?.clone(),
            views,
            object,
            area: info.render_area,
            layers: *layers,
        })
    }

    unsafe fn dynamic(info: &vk::RenderingInfo, state: &State) -> Pass {
        let mut pass = Pass { area: info.render_area, layers: info.layer_count, ..Pass::default() };
        let mut subpass = Subpass { view_mask: info.view_mask, ..Subpass::default() };
        let mut add = |view: vk::ImageView, stored: bool, cleared: Aspects, load| {
            pass.views.push(state.views.get(&view.raw()).copied());
            let resumes = info.flags.contains(vk::RenderingFlags::RESUMING);
            let cleared = if resumes { Aspects::empty() } else { cleared };
            let discarded = !resumes && load == Some(vk::AttachmentLoadOp::DONT_CARE);
            pass.form.attachments.push(Attachment { stored, cleared, discarded, final_layouts: None });
            pass.views.len() as u32 - 1
        };
        let resolve = |one: &vk::RenderingAttachmentInfo| {
            if one.resolve_mode.is_empty() { Raw::of(0) } else { one.resolve_image_view }
        };
        for colour in slice(info.color_attachments, info.color_attachment_count) {
            let stored = colour.store_op == vk::AttachmentStoreOp::STORE;
            subpass.colours.push(add(
                colour.image_view,
                stored,
                cleared_by(colour.load_op, Aspects::COLOR),
                Some(colour.load_op),
            ));
            subpass.resolves.push(add(resolve(colour), true, Aspects::empty(), None));
        }
        let (mut first, mut cleared) = (None, Aspects::empty());
        for (one, aspect) in [(info.depth_attachment, Aspects::DEPTH), (info.stencil_attachment, Aspects::STENCIL)] {
            match one.as_ref().filter(|one| one.image_view.raw() != 0) {
                Some(one) => (first, cleared) = (first.or(Some(one)), cleared | cleared_by(one.load_op, aspect)),
                None => subpass.left_out |= aspect,
            }
        }
        if let Some(one) = first {
            (subpass.depth, subpass.depth_layout) =
                (Some(add(one.image_view, true, cleared, Some(one.load_op))), one.image_layout);
            subpass.depth_resolve = Some(add(resolve(one), true, Aspects::empty(), None));
        }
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

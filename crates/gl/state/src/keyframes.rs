//! What a keyframe needs and no query tells, and which parts of one have yet to come.

use crate::{Id, Key, State};
use framelens_gl_api::{Call, Command, Kind, gl};

/// What can be described only while a certain context is current.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Part {
    Group(Id),
    Context(Id),
    Drawable(Id),
}

impl Part {
    /// Its kind and its id, as our calls carry them.
    pub fn numbers(self) -> (u32, Id) {
        match self {
            Part::Group(id) => (0, id),
            Part::Context(id) => (1, id),
            Part::Drawable(id) => (2, id),
        }
    }

    fn of(call: &Call) -> Part {
        [Part::Group, Part::Context, Part::Drawable][call.get::<u32>(0).min(2) as usize](call.get(1))
    }
}

/// A description in the ordinary stream. Its calls are not the program's.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Description {
    Needed,
    /// The replay started earlier, and has that part already.
    Skipped,
}

#[derive(Default, Clone)]
pub struct Unqueried {
    /// What `glPushAttrib` and `glPushClientAttrib` were given.
    pub attribute_masks: Vec<u32>,
    pub client_masks: Vec<u32>,
    /// The query and the mode of conditional rendering.
    pub condition: Option<(u32, u32)>,
    pub has_ended_feedback: bool,
    pub has_query_buffers: bool,
    pub has_ati_shaders: bool,
}

/// Whose storage a texture has.
#[derive(Default, Clone, Copy, PartialEq, Debug)]
pub enum Storage {
    #[default]
    Own,
    Viewed,
    /// That of the texture with this name, which is no view.
    ViewOf(u32),
    /// It shares that of a deleted texture with other views.
    Orphaned,
}

/// GL's attribute stacks are far shallower, and refuse a push when they are full.
const DEEPEST: usize = 256;

pub(crate) fn follows(command: Command) -> bool {
    use Command::*;
    matches!(
        command.original(),
        PushAttrib
            | PopAttrib
            | PushClientAttrib
            | PushClientAttribDefaultEXT
            | PopClientAttrib
            | BeginConditionalRender
            | EndConditionalRender
            | EndTransformFeedback
            | BeginFragmentShaderATI
            | GetQueryBufferObjectiv
            | GetQueryBufferObjectuiv
            | GetQueryBufferObjecti64v
            | GetQueryBufferObjectui64v
    )
}

impl State {
    /// Every part that exists.
    pub fn parts(&self) -> impl Iterator<Item = Part> {
        let contexts = self.contexts.iter();
        let of_contexts = contexts.flat_map(|(&id, one)| [Part::Group(one.description.group), Part::Context(id)]);
        of_contexts.chain(self.drawables.keys().map(|&id| Part::Drawable(id)))
    }

    /// The parts that can be described while a context is current, in the order for that.
    pub fn parts_at(&self, id: Id) -> Vec<Part> {
        let Some(context) = self.contexts.get(&id) else { return Vec::new() };
        let drawable = self.drawables.contains_key(&context.read).then_some(Part::Drawable(context.read));
        [Part::Group(context.description.group), Part::Context(id)].into_iter().chain(drawable).collect()
    }

    /// Whether a call belongs to a description that must be left out.
    #[inline]
    pub fn skips(&self, call: &Call) -> bool {
        self.is_skipping() && call.command != Command::AddedEndDescription
    }

    #[inline]
    pub fn is_skipping(&self) -> bool {
        self.description == Some(Description::Skipped)
    }

    pub(crate) fn follow_descriptions(&mut self, id: Id, call: &Call) {
        match call.command {
            Command::AddedAwait => _ = self.awaited.insert(Part::of(call)),
            Command::AddedBeginDescription => {
                let is_needed = self.awaited.remove(&Part::of(call));
                // Making a group's objects disturbs the context, whose description always follows.
                if is_needed && matches!(Part::of(call), Part::Group(_)) {
                    self.awaited.insert(Part::Context(id));
                }
                self.description = Some(if is_needed { Description::Needed } else { Description::Skipped });
            }
            Command::AddedEndDescription => self.description = None,
            _ => {}
        }
    }

    /// It comes before objects are made and deleted.
    pub(crate) fn follow_unqueried(&mut self, id: Id, call: &Call) -> Option<()> {
        use Command::*;
        let (texture, own) = (self.key(id, Kind::Texture, 0), &mut self.contexts.get_mut(&id)?.unqueried);
        match call.command.original() {
            PushAttrib if own.attribute_masks.len() < DEEPEST => own.attribute_masks.push(call.get(0)),
            PushClientAttrib | PushClientAttribDefaultEXT if own.client_masks.len() < DEEPEST => {
                own.client_masks.push(call.get(0))
            }
            PopAttrib => _ = own.attribute_masks.pop(),
            PopClientAttrib => _ = own.client_masks.pop(),
            BeginConditionalRender => own.condition = own.condition.or(Some((call.get(0), call.get(1)))),
            EndConditionalRender => own.condition = None,
            EndTransformFeedback | AddedFeedbackCount => own.has_ended_feedback = true,
            BeginFragmentShaderATI => own.has_ati_shaders = true,
            BindBuffer => own.has_query_buffers |= call.get::<u32>(0) == gl::QUERY_BUFFER && call.get::<u32>(1) != 0,
            GetQueryBufferObjectiv | GetQueryBufferObjectuiv | GetQueryBufferObjecti64v | GetQueryBufferObjectui64v => {
                own.has_query_buffers = true
            }
            TextureView => {
                let original = self.objects.get_mut(&Key { name: call.get(2), ..texture })?;
                (original.storage == Storage::Own).then(|| original.storage = Storage::Viewed);
                let storage =
                    if original.storage == Storage::Viewed { Storage::ViewOf(call.get(2)) } else { original.storage };
                let view = self.objects.get_mut(&Key { name: call.get(0), ..texture });
                view.filter(|view| view.target == 0)?.storage = storage;
            }
            DeleteTextures => call.elements(1).for_each(|name| self.leave_views(Key { name, ..texture })),
            _ => {}
        }
        Some(())
    }

    fn leave_views(&mut self, deleted: Key) {
        if self.objects.get(&deleted).is_some_and(|texture| texture.storage == Storage::Viewed) {
            let in_group = self.objects.iter_mut().filter(|(key, _)| key.scope == deleted.scope);
            let views: Vec<_> = in_group.filter(|(_, view)| view.storage == Storage::ViewOf(deleted.name)).collect();
            let storage = if views.len() > 1 { Storage::Orphaned } else { Storage::Own };
            views.into_iter().for_each(|(_, view)| view.storage = storage);
        }
    }
}

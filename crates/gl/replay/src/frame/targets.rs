//! Follows just enough bindings to tell which image each action writes.

use super::kinds::uses_framebuffer;
use framelens_gl_api::{COMMAND_COUNT, Call, Command, Effect, Kind, gl};
use framelens_gl_state::{Id, Key, State};
use rustc_hash::{FxHashMap, FxHashSet};

/// A context has a texture named 0 for each target. We name it by its target, above all names that drivers give.
const DEFAULT_TEXTURES: u32 = 0xffff_0000;

pub fn window_key(drawable: Id, is_colour: bool) -> Key {
    Key { scope: drawable, kind: if is_colour { Kind::Renderbuffer } else { Kind::Texture }, name: 0 }
}

pub fn texture_key(state: &State, context: Id, target: u32, name: u32) -> Key {
    match name {
        0 => Key { scope: context, kind: Kind::Texture, name: DEFAULT_TEXTURES | target },
        _ => state.key(context, Kind::Texture, name),
    }
}

/// The target of a context's texture named 0.
pub fn default_texture(key: Key) -> Option<u32> {
    let target = key.name.checked_sub(DEFAULT_TEXTURES).filter(|_| key.kind == Kind::Texture)?;
    framelens_gl_driver::texture_binding(target).map(|_| target)
}

/// The target that a texture is bound to, and the face that a call's target means.
pub fn texture_target(target: u32) -> (u32, u32) {
    match target.wrapping_sub(gl::TEXTURE_CUBE_MAP_POSITIVE_X) {
        face @ 0..6 => (gl::TEXTURE_CUBE_MAP, face),
        _ => (target, 0),
    }
}

#[derive(Default)]
pub struct Bindings {
    unit: u32,
    /// By unit and target.
    textures: FxHashMap<(u32, u32), u32>,
    renderbuffer: u32,
    read_framebuffer: u32,
    pub list_base: u32,
}

#[derive(Default)]
struct Framebuffer {
    /// By attachment point: the image, and its level, face and layer.
    attached: FxHashMap<u32, (Key, [u32; 3])>,
    draw_buffers: Option<Vec<u32>>,
    changes: u32,
}

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Attach,
    DrawBuffers,
    Storage,
    CopyFromFramebuffer,
    Other,
}

/// Actions with the same one go to the same images.
#[derive(Clone, Copy, PartialEq)]
pub struct Destination(Key, u64);

pub struct Targets {
    pub contexts: FxHashMap<Id, Bindings>,
    framebuffers: FxHashMap<Key, Framebuffer>,
    multisampled: FxHashSet<Key>,
    /// The textures that have been attached, or filled from a framebuffer.
    pub drawn_to: FxHashSet<Key>,
    classes: Vec<Option<Class>>,
}

impl Default for Targets {
    fn default() -> Self {
        let (contexts, framebuffers, multisampled, drawn_to) = Default::default();
        Targets { contexts, framebuffers, multisampled, drawn_to, classes: vec![None; COMMAND_COUNT] }
    }
}

fn class_of(command: Command) -> Class {
    let definition = command.original().definition();
    let (name, has) = (&definition.name, |parameter| definition.place(parameter).is_some());
    match definition.effect {
        Effect::State if has("attachment") && (has("texture") || has("renderbuffer")) => Class::Attach,
        Effect::State if name.contains("DrawBuffer") && (has("buf") || has("bufs") || has("mode")) => {
            Class::DrawBuffers
        }
        Effect::State if name.contains("RenderbufferStorage") => Class::Storage,
        Effect::Copy if name.starts_with("glCopy") && name.contains("Tex") => Class::CopyFromFramebuffer,
        _ => Class::Other,
    }
}

impl Targets {
    /// It is given each call before the state is. `forgets` says whether deleting a texture forgets how it was filled.
    pub fn follow(&mut self, state: &State, context: Id, call: &Call, forgets: bool) {
        use Command::*;
        let class = *self.classes[call.command as usize].get_or_insert_with(|| class_of(call.command));
        if class != Class::Other {
            return self.follow_class(class, state, context, call);
        }
        let target_of = |name| state.object(context, Kind::Texture, name).map_or(0, |texture| texture.target);
        let mut bind =
            |unit: u32, target, name| self.contexts.entry(context).or_default().textures.insert((unit, target), name);
        match call.command.original() {
            BindMultiTextureEXT => _ = bind(call.get::<u32>(0).wrapping_sub(gl::TEXTURE0), call.get(1), call.get(2)),
            BindTextureUnit => _ = bind(call.get(0), target_of(call.get(1)), call.get(1)),
            BindTextures => call.elements(2).zip(0..).for_each(|(name, place)| {
                bind(call.get::<u32>(0).wrapping_add(place), target_of(name), name);
            }),
            BindTexture => {
                let own = self.contexts.entry(context).or_default();
                own.textures.insert((own.unit, call.get(0)), call.get(1));
            }
            ActiveTexture => {
                self.contexts.entry(context).or_default().unit = call.get::<u32>(0).wrapping_sub(gl::TEXTURE0)
            }
            BindRenderbuffer => self.contexts.entry(context).or_default().renderbuffer = call.get(1),
            ListBase => self.contexts.entry(context).or_default().list_base = call.get(0),
            BindFramebuffer if call.get::<u32>(0) != gl::DRAW_FRAMEBUFFER => {
                self.contexts.entry(context).or_default().read_framebuffer = call.get(1)
            }
            DeleteFramebuffers => {
                call.names().for_each(|(kind, name)| _ = self.framebuffers.remove(&state.key(context, kind, name)))
            }
            DeleteTextures if forgets => {
                call.names().for_each(|(kind, name)| _ = self.drawn_to.remove(&state.key(context, kind, name)))
            }
            _ => {}
        }
    }

    fn follow_class(&mut self, class: Class, state: &State, context: Id, call: &Call) {
        let framebuffer = match (call.named("framebuffer"), call.named("target")) {
            (Some(name), _) => name,
            (_, Some(gl::READ_FRAMEBUFFER)) => self.contexts.get(&context).map_or(0, |own| own.read_framebuffer),
            _ => state.contexts.get(&context).map_or(0, |own| own.draw_framebuffer),
        };
        let framebuffer = state.key(context, Kind::Framebuffer, framebuffer);
        match class {
            Class::Attach => {
                let image = call.names().find(|(kind, _)| *kind != Kind::Framebuffer);
                let place = ["level", "textarget", "layer"].map(|parameter| call.named(parameter).unwrap_or(0));
                let new = image.map(|(kind, name)| (state.key(context, kind, name), place));
                self.drawn_to.extend(new.map(|(key, _)| key));
                let (own, point) =
                    (self.framebuffers.entry(framebuffer).or_default(), call.named("attachment").unwrap_or(0));
                let both = [gl::DEPTH_ATTACHMENT, gl::STENCIL_ATTACHMENT];
                for point in if point == gl::DEPTH_STENCIL_ATTACHMENT { both } else { [point; 2] } {
                    let old = new.map_or(own.attached.get(&point).copied(), |new| own.attached.insert(point, new));
                    new.is_none().then(|| own.attached.remove(&point));
                    own.changes = own.changes.wrapping_add(u32::from(old != new));
                }
            }
            Class::DrawBuffers => {
                self.framebuffers.entry(framebuffer).or_default().draw_buffers =
                    Some(call.elements(call.values.len() - 1).collect())
            }
            Class::Storage => {
                let bound = self.contexts.get(&context).map_or(0, |own| own.renderbuffer);
                let key = state.key(context, Kind::Renderbuffer, call.named("renderbuffer").unwrap_or(bound));
                self.multisampled.remove(&key);
                self.multisampled.extend(call.named::<u32>("samples").filter(|&samples| samples > 0).map(|_| key));
            }
            Class::CopyFromFramebuffer => self.drawn_to.extend(self.texture(state, context, call)),
            Class::Other => {}
        }
    }

    /// What the framebuffer that is drawn to has at an attachment point.
    pub fn attached(&self, state: &State, context: Id, point: u32) -> Option<Key> {
        let framebuffer = state.key(context, Kind::Framebuffer, state.contexts.get(&context)?.draw_framebuffer);
        let point = if point == gl::DEPTH_STENCIL_ATTACHMENT { gl::DEPTH_ATTACHMENT } else { point };
        Some(self.framebuffers.get(&framebuffer)?.attached.get(&point)?.0)
    }

    pub fn texture(&self, state: &State, context: Id, call: &Call) -> Option<Key> {
        let target = call.named("target").map(|target| texture_target(target).0);
        let name = call.named("texture").or_else(|| {
            let own = self.contexts.get(&context);
            let unit =
                call.named::<u32>("texunit").map_or(own.map_or(0, |own| own.unit), |it| it.wrapping_sub(gl::TEXTURE0));
            let target = target.filter(|&target| framelens_gl_driver::texture_binding(target).is_some())?;
            Some(own.and_then(|own| own.textures.get(&(unit, target))).copied().unwrap_or(0))
        })?;
        Some(texture_key(state, context, target.unwrap_or(0), name))
    }

    /// The first of a framebuffer's images that some bits select. `only` is the place of one draw buffer.
    fn first_image(&self, state: &State, context: Id, framebuffer: u32, bits: u32, only: Option<usize>) -> Option<Key> {
        let own = self.framebuffers.get(&state.key(context, Kind::Framebuffer, framebuffer));
        let buffers = own.and_then(|own| own.draw_buffers.as_deref()).unwrap_or(&[gl::COLOR_ATTACHMENT0]);
        let colours = buffers.iter().enumerate().filter(|&(place, &buffer)| {
            bits & gl::COLOR_BUFFER_BIT != 0 && buffer != gl::NONE && only.is_none_or(|only| only == place)
        });
        let others = [(gl::DEPTH_BUFFER_BIT, gl::DEPTH_ATTACHMENT), (gl::STENCIL_BUFFER_BIT, gl::STENCIL_ATTACHMENT)];
        let mut points =
            colours.map(|(_, &point)| point).chain(others.into_iter().filter(|it| bits & it.0 != 0).map(|it| it.1));
        if framebuffer != 0 {
            return points.find_map(|point| Some(own?.attached.get(&point)?.0));
        }
        let drawable = state.contexts.get(&context)?.draw;
        let config = state.drawables.get(&drawable)?.config;
        let is_colour = !matches!(points.next()?, gl::DEPTH_ATTACHMENT | gl::STENCIL_ATTACHMENT);
        (is_colour || config.depth > 0 || config.stencil > 0).then(|| window_key(drawable, is_colour))
    }

    /// Whether a blit reads samples.
    pub fn resolves(&self, state: &State, context: Id, call: &Call) -> bool {
        let bound = self.contexts.get(&context).map_or(0, |own| own.read_framebuffer);
        let source = self.first_image(state, context, call.named("readFramebuffer").unwrap_or(bound), u32::MAX, None);
        source.is_some_and(|key| match key.name {
            0 => state.drawables.get(&key.scope).is_some_and(|window| window.config.samples > 0),
            _ if key.kind == Kind::Renderbuffer => self.multisampled.contains(&key),
            _ => state.objects.get(&key).is_some_and(|texture| {
                matches!(texture.target, gl::TEXTURE_2D_MULTISAMPLE | gl::TEXTURE_2D_MULTISAMPLE_ARRAY)
            }),
        })
    }

    /// The image that an action writes first or presents, and for a draw or a clear, all that it goes to.
    pub fn of_action(&self, state: &State, context: Id, call: &Call) -> (Option<Key>, Option<Destination>) {
        use Command::*;
        let Some(own) = state.contexts.get(&context) else { return (None, None) };
        let image = match (call.command.original(), call.command.effect()) {
            (_, Effect::Present) => Some(window_key(own.draw, true)).filter(|_| own.draw != 0),
            (BlitFramebuffer | BlitNamedFramebuffer, _) => {
                let framebuffer = call.named("drawFramebuffer").unwrap_or(own.draw_framebuffer);
                self.first_image(state, context, framebuffer, call.named("mask").unwrap_or(0), None)
            }
            (CopyImageSubData | CopyImageSubDataNV, _) => {
                call.kind(6).map(|kind| state.key(context, kind, call.get(6)))
            }
            (command, effect) if uses_framebuffer(command) => {
                let is_clear = effect == Effect::Clear;
                let framebuffer = is_clear.then(|| call.named("framebuffer")).flatten().unwrap_or(own.draw_framebuffer);
                let (bits, only) = match is_clear.then(|| call.named("buffer")) {
                    None => (u32::MAX, None),
                    Some(None) => (call.get(0), None),
                    Some(Some(gl::COLOR)) => (gl::COLOR_BUFFER_BIT, call.named("drawbuffer")),
                    Some(Some(gl::STENCIL)) => (gl::STENCIL_BUFFER_BIT, None),
                    Some(_) => (gl::DEPTH_BUFFER_BIT, None),
                };
                let key = state.key(context, Kind::Framebuffer, framebuffer);
                let version = if framebuffer == 0 {
                    own.draw
                } else {
                    self.framebuffers.get(&key).map_or(0, |it| it.changes.into())
                };
                return (self.first_image(state, context, framebuffer, bits, only), Some(Destination(key, version)));
            }
            (_, Effect::Copy | Effect::Clear) => self.texture(state, context, call),
            _ => None,
        };
        (image, None)
    }
}

//! How much a view holds at most, whatever the API.

/// Of one frame. A count in an indirect buffer could otherwise fill the memory.
pub const MAX_EVENTS: usize = 1 << 25;
pub const MAX_MESSAGES: usize = 100_000;
/// Of one draw at one pixel. They are told apart by a stencil, which counts in eight bits.
pub const MAX_FRAGMENTS: u32 = 255;
/// No driver lets a shader read more of a uniform buffer's declared members usefully.
pub const MAX_UNIFORM_BYTES: u64 = 1 << 20;
/// How many sets of edits an engine keeps ready. A search for a bottleneck goes round a few for each pass.
pub const KEPT_PLANS: usize = 16;

//! Watches one key on the X display, without taking it from the program.

use x11rb::connection::Connection;
use x11rb::protocol::xproto::ConnectionExt;
use x11rb::rust_connection::RustConnection;

pub struct HotKey {
    display: RustConnection,
    code: usize,
    was_down: bool,
}

impl HotKey {
    /// Gives nothing where there is no X display, or no such key.
    pub fn watch(symbol: u32) -> Option<Self> {
        let (display, _) = RustConnection::connect(None).ok()?;
        let (first, last) = (display.setup().min_keycode, display.setup().max_keycode);
        let keys = display.get_keyboard_mapping(first, last - first + 1).ok()?.reply().ok()?;
        let index = keys
            .keysyms
            .chunks(keys.keysyms_per_keycode.max(1).into())
            .position(|symbols| symbols.first() == Some(&symbol))?;
        Some(HotKey { display, code: usize::from(first) + index, was_down: false })
    }

    pub fn was_pressed(&mut self) -> bool {
        let keymap = self.display.query_keymap().ok().and_then(|asked| asked.reply().ok());
        let is_down = keymap.is_some_and(|keymap| keymap.keys[self.code / 8] >> (self.code % 8) & 1 != 0);
        !std::mem::replace(&mut self.was_down, is_down) && is_down
    }
}

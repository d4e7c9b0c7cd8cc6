//! Asks for pieces of a context's state.

use framelens_gl_api::{enum_name, gl};
use framelens_gl_driver::Driver;
use framelens_schema::show_float;
use serde_json::Value;

/// No piece of state has more numbers.
const MAX_NUMBERS: usize = 16;

pub trait Values {
    unsafe fn is_on(&self, switch: u32) -> bool;
    unsafe fn floats<const N: usize>(&self, pname: u32) -> [f32; N];
    unsafe fn indexed(&self, pname: u32, index: u32) -> u32;

    /// Runs `work` with a texture unit active.
    unsafe fn in_unit<T>(&self, unit: u32, work: impl FnOnce() -> T) -> T;

    /// Runs a query that writes floats.
    fn ask_floats<const N: usize>(query: impl FnOnce(*mut f32)) -> [f32; N] {
        let mut values = [0.0; MAX_NUMBERS];
        query(values.as_mut_ptr());
        std::array::from_fn(|place| values[place])
    }

    /// A piece of state under its own name. `count` numbers are shown, or with zero the name of a constant.
    fn shown(pname: u32, count: usize, query: impl FnOnce(*mut f32)) -> (String, Value) {
        let values: [f32; MAX_NUMBERS] = Self::ask_floats(query);
        let list = |values: &[f32]| values.iter().copied().map(show_float).collect::<Value>();
        let value = match count {
            0 => enum_name("", values[0] as u32).into(),
            1 => show_float(values[0]),
            MAX_NUMBERS => values.chunks(4).map(list).collect(),
            _ => list(&values[..count]),
        };
        (enum_name("", pname), value)
    }
}

impl Values for Driver {
    unsafe fn is_on(&self, switch: u32) -> bool {
        self.IsEnabled(switch) != 0
    }

    unsafe fn floats<const N: usize>(&self, pname: u32) -> [f32; N] {
        Self::ask_floats(|out| self.GetFloatv(pname, out))
    }

    unsafe fn indexed(&self, pname: u32, index: u32) -> u32 {
        Driver::ask(|out| self.GetIntegeri_v(pname, index, out)) as u32
    }

    unsafe fn in_unit<T>(&self, unit: u32, work: impl FnOnce() -> T) -> T {
        let before = self.unsigned(gl::ACTIVE_TEXTURE);
        self.ActiveTexture(gl::TEXTURE0.wrapping_add(unit));
        let result = work();
        self.ActiveTexture(before);
        result
    }
}

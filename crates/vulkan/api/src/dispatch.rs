//! The functions of a driver or of the next layer.

use crate::{Arguments, Call, Command, Level, Returned, schema, vk};
use std::ffi::{CStr, CString, c_void};

/// One function for each command number, or null.
pub struct Dispatch {
    functions: Box<[*const c_void]>,
}

// SAFETY: the pointers are functions, which any thread may call.
unsafe impl Send for Dispatch {}
// SAFETY: as above, and the table never changes.
unsafe impl Sync for Dispatch {}

impl Dispatch {
    /// Looks up the commands of the wanted levels. A name that is missing takes the function of another name for
    /// the same command.
    pub fn load(wanted: impl Fn(Level) -> bool, mut find: impl FnMut(&CStr) -> vk::PFN_vkVoidFunction) -> Self {
        let commands = (0..).map_while(|number| Some((Command::from_number(number)?, schema().command(number)?)));
        let found: Vec<_> = commands
            .map(|(command, layout)| {
                let name = CString::new(layout.definition.name.as_str()).ok().filter(|_| wanted(command.level()));
                (command, name.and_then(|name| find(&name)))
            })
            .collect();
        let functions = found.iter().map(|(command, own)| {
            let alias = || command.numbers().iter().find_map(|&number| found[usize::from(number)].1);
            own.or_else(alias).map_or(std::ptr::null(), |function| function as *const c_void)
        });
        Dispatch { functions: functions.collect() }
    }

    #[inline(always)]
    pub fn function(&self, number: u16) -> *const c_void {
        self.functions[usize::from(number)]
    }

    pub fn has(&self, command: Command) -> bool {
        !self.function(command.numbers()[0]).is_null()
    }

    /// A command that the driver lacks gives `VK_ERROR_EXTENSION_NOT_PRESENT`.
    #[inline]
    pub(crate) unsafe fn call<A: Arguments>(&self, arguments: &A) -> A::Output {
        match self.function(A::COMMAND.numbers()[0]) {
            function if function.is_null() => {
                Returned::from_number(vk::Result::ERROR_EXTENSION_NOT_PRESENT.to_number())
            }
            function => arguments.pass_to(function),
        }
    }

    /// Makes a call, and gives its result as a number, or nothing if the driver lacks the command.
    ///
    /// # Safety
    /// The call is valid for this driver.
    #[inline]
    pub unsafe fn pass(&self, call: &Call) -> Option<i64> {
        let function = self.function(call.number);
        (!function.is_null()).then(|| call.command.pass_to(function, call.arguments))
    }
}

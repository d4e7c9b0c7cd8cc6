//! What the generated lists of names stand for.

use crate::vk::{self, Handle};

macro_rules! handle_kinds {
    ($($name:ident)*) => {
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        pub enum HandleKind { $($name),* }

        impl HandleKind {
            pub const ALL: &[HandleKind] = &[$(HandleKind::$name),*];
            pub const NAMES: &[&str] = &[$(concat!("Vk", stringify!($name))),*];

            pub fn object_type(self) -> vk::ObjectType {
                match self { $(HandleKind::$name => vk::$name::TYPE),* }
            }
        }
    };
}

macro_rules! rules {
    ($($name:ident)*) => {
        /// The rules that annotations.toml names.
        #[derive(Clone, Copy, PartialEq, Eq, Debug)]
        pub enum Rule { $($name),* }

        impl Rule {
            pub const ALL: &[Rule] = &[$(Rule::$name),*];
            pub const NAMES: &[&str] = &[$(stringify!($name)),*];
        }
    };
}

macro_rules! extensions {
    ($($name:ident)*) => {
        /// The extensions that are recorded.
        pub const EXTENSIONS: &[&str] = &[$(stringify!($name)),*];
    };
}

macro_rules! structures {
    ($($name:ident)*) => {
        #[cfg(test)]
        const SIZES: &[(&str, usize)] = &[$((concat!("Vk", stringify!($name)), size_of::<vk::$name>())),*];
    };
}

include!("generated/lists.rs");

/// The device extensions that the layer provides where the driver does not, with their versions.
pub const PROVIDED: [(&str, u32); 3] =
    [("VK_EXT_debug_marker", 4), ("VK_EXT_frame_boundary", 1), ("VK_EXT_tooling_info", 1)];

pub fn is_provided(extension: &str) -> bool {
    PROVIDED.iter().any(|(provided, _)| *provided == extension)
}

impl HandleKind {
    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }

    /// The kind for a `VkObjectType` or a `VkDebugReportObjectTypeEXT`, which agree except in three values.
    pub fn of_object_type(value: u32) -> Option<HandleKind> {
        match vk::DebugReportObjectTypeEXT::from_raw(value as i32) {
            vk::DebugReportObjectTypeEXT::SURFACE_KHR => Some(HandleKind::SurfaceKHR),
            vk::DebugReportObjectTypeEXT::SWAPCHAIN_KHR => Some(HandleKind::SwapchainKHR),
            vk::DebugReportObjectTypeEXT::DEBUG_REPORT_CALLBACK_EXT => Some(HandleKind::DebugReportCallbackEXT),
            _ => Self::ALL.iter().copied().find(|kind| kind.object_type().as_raw() as u32 == value),
        }
    }

    /// Whether objects of this kind belong to an instance rather than to a device.
    #[inline]
    pub fn belongs_to_instance(self) -> bool {
        use HandleKind::*;
        matches!(
            self,
            Instance | PhysicalDevice | Device | SurfaceKHR | DebugReportCallbackEXT | DebugUtilsMessengerEXT
        )
    }
}

#[cfg(test)]
mod tests {
    use crate::{Command, schema};

    #[test]
    fn computed_layouts_have_the_sizes_that_the_compiler_gives() {
        // vulkanalia gives this one 32-bit flags, where the registry and the C header have 64.
        for &(name, size) in super::SIZES.iter().filter(|(name, _)| *name != "VkMemoryBarrierAccessFlags3KHR") {
            assert_eq!(schema().named(name).unwrap().size, size, "{name}");
        }
        for layout in schema().layouts() {
            if let Some(number) = layout.definition.command {
                let command = Command::from_number(number.into()).unwrap();
                assert_eq!(layout.size, command.size_of_arguments(), "{}", layout.definition.name);
            }
        }
    }
}

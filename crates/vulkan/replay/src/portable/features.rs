//! How the use of a feature shows in calls. The registry says this only for shaders.

type ShowsUse = fn(u32) -> bool;

/// Features whose use shows as a member's value, in a structure or among a command's parameters.
pub const SWITCHES: &[(&str, &str, ShowsUse)] = &[
    ("alphaToOne", "alphaToOneEnable", is_set),
    ("depthBiasClamp", "depthBiasClamp", |bits| f32::from_bits(bits) != 0.0),
    ("depthBounds", "depthBoundsTestEnable", is_set),
    ("depthClamp", "depthClampEnable", is_set),
    ("inheritedConditionalRendering", "conditionalRenderingEnable", is_set),
    ("inheritedQueries", "occlusionQueryEnable", is_set),
    ("logicOp", "logicOpEnable", is_set),
    ("multiDrawIndirect", "drawCount", |count| count > 1),
    ("multiViewport", "viewportCount", |count| count > 1),
    ("multiViewport", "firstViewport", is_set),
    ("multiview", "viewMask", is_set),
    ("multiview", "pViewMasks", is_set),
    ("sampleRateShading", "sampleShadingEnable", is_set),
    ("samplerAnisotropy", "anisotropyEnable", is_set),
    ("stippledBresenhamLines", "stippledLineEnable", is_set),
    ("stippledRectangularLines", "stippledLineEnable", is_set),
    ("stippledSmoothLines", "stippledLineEnable", is_set),
    ("vertexAttributeInstanceRateZeroDivisor", "divisor", |divisor| divisor == 0),
    ("wideLines", "lineWidth", |bits| f32::from_bits(bits) > 1.0),
];

fn is_set(value: u32) -> bool {
    value != 0
}

/// Features whose use shows as a command, a structure or an enumerant whose name holds some text.
pub const NAMED: &[(&str, &str)] = &[
    ("bresenhamLines", "LINE_RASTERIZATION_MODE_BRESENHAM"),
    ("bufferDeviceAddress", "USAGE_SHADER_DEVICE_ADDRESS"),
    ("bufferDeviceAddressCaptureReplay", "DEVICE_ADDRESS_CAPTURE_REPLAY"),
    ("descriptorBindingPartiallyBound", "BINDING_PARTIALLY_BOUND"),
    ("descriptorBindingUpdateUnusedWhilePending", "BINDING_UPDATE_UNUSED_WHILE_PENDING"),
    ("descriptorBindingVariableDescriptorCount", "BINDING_VARIABLE_DESCRIPTOR_COUNT"),
    ("drawIndirectCount", "IndirectCount"),
    ("dualSrcBlend", "_SRC1_"),
    ("extendedDynamicState2LogicOp", "DYNAMIC_STATE_LOGIC_OP_EXT"),
    ("extendedDynamicState2PatchControlPoints", "DYNAMIC_STATE_PATCH_CONTROL_POINTS"),
    ("fillModeNonSolid", "POLYGON_MODE_LINE"),
    ("fillModeNonSolid", "POLYGON_MODE_POINT"),
    ("hostImageCopy", "USAGE_HOST_TRANSFER"),
    ("imageCubeArray", "VIEW_TYPE_CUBE_ARRAY"),
    ("occlusionQueryPrecise", "QUERY_CONTROL_PRECISE"),
    ("pipelineStatisticsQuery", "QUERY_TYPE_PIPELINE_STATISTICS"),
    ("primitiveTopologyPatchListRestart", "TOPOLOGY_PATCH_LIST"),
    ("protectedMemory", "CREATE_PROTECTED_BIT"),
    ("rectangularLines", "LINE_RASTERIZATION_MODE_RECTANGULAR"),
    ("samplerFilterMinmax", "REDUCTION_MODE_M"),
    ("samplerMirrorClampToEdge", "MIRROR_CLAMP_TO_EDGE"),
    ("samplerYcbcrConversion", "vkCreateSamplerYcbcrConversion"),
    ("smoothLines", "LINE_RASTERIZATION_MODE_RECTANGULAR_SMOOTH"),
];

/// Extensions that stand for a feature of the core.
pub const IMPLIED: &[(&str, &str)] = &[
    ("VK_KHR_draw_indirect_count", "drawIndirectCount"),
    ("VK_EXT_sampler_filter_minmax", "samplerFilterMinmax"),
    ("VK_KHR_sampler_mirror_clamp_to_edge", "samplerMirrorClampToEdge"),
];

/// What changes no picture, or is done by the replay itself, by the start of its name.
const NEEDLESS: &[&str] = &[
    "VK_EXT_debug_marker",
    "VK_EXT_external_memory_host",
    "VK_EXT_frame_boundary",
    "VK_EXT_pipeline_creation_",
    "VK_EXT_queue_family_foreign",
    "VK_KHR_pipeline_executable_properties",
    "bufferDeviceAddressMultiDevice",
    "descriptorIndexing",
    "frameBoundary",
    "present",
    "sparse",
    "swapchain",
];

/// What is judged by other means than these tables, by the start of its name.
const JUDGED: &[&str] = &["descriptorBinding", "extendedDynamicState3", "nullDescriptor", "textureCompression"];

/// What changes behaviour although no call names it.
const UNSEEN: &[&str] = &[
    "VK_EXT_depth_range_unrestricted",
    "depthClampZeroOne",
    "dynamicRenderingUnusedAttachments",
    "legacyVertexAttributes",
    "primitiveTopologyListRestart",
    "robustBufferAccess2",
    "robustImageAccess2",
    "vertexAttributeRobustness",
];

pub fn is_needless(name: &str) -> bool {
    NEEDLESS.iter().any(|start| name.starts_with(start))
}

pub fn is_unseen(name: &str) -> bool {
    UNSEEN.contains(&name)
}

/// Whether a use of a feature would have been noticed.
pub fn is_watched(feature: &str) -> bool {
    SWITCHES.iter().any(|switch| switch.0 == feature)
        || NAMED.iter().any(|named| named.0 == feature)
        || JUDGED.iter().any(|start| feature.starts_with(start))
        || framelens_vulkan_api::is_provider(feature)
}

/// The feature of `VK_EXT_extended_dynamic_state3` that a dynamic state would belong to.
pub fn of_dynamic_state(name: &str) -> Option<String> {
    let words = name.strip_prefix("VK_DYNAMIC_STATE_")?.strip_suffix("_EXT")?.split('_');
    let capitalised = words.flat_map(|word| Some(word.get(..1)?.to_owned() + &word.get(1..)?.to_lowercase()));
    Some(capitalised.fold("extendedDynamicState3".into(), |all: String, word| all + &word))
}

#extension GL_EXT_buffer_reference : require
layout(buffer_reference, buffer_reference_align = 8) ACCESS buffer Words { uint words[]; };
layout(buffer_reference, buffer_reference_align = 8) readonly buffer Link { Words target; };
layout(binding = 0) readonly buffer Table { Words source; Link link; };

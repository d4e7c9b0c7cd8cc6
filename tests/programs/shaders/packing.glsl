// Colours travel as 0xRRGGBB.
vec4 unpack_colour(uint colour) { return vec4(unpackUnorm4x8(colour).bgr, 1); }
uint pack_colour(vec4 colour) { return packUnorm4x8(vec4(colour.bgr, 0)); }

// The type that shaders see a format as, and how it travels as raw bits.
#if defined(KIND_float)
#define Texture texture2DMS
#define Texel vec4
#define to_bits floatBitsToUint
#define from_bits uintBitsToFloat
#elif defined(KIND_uint)
#define Texture utexture2DMS
#define Texel uvec4
#define to_bits uvec4
#define from_bits uvec4
#else
#define Texture itexture2DMS
#define Texel ivec4
#define to_bits uvec4
#define from_bits ivec4
#endif

// The twin of Constants in band.rs. Run build.sh after changing any shader here.
layout(push_constant) uniform Constants { uint first_word, top, rows, width, samples, components, chosen, bit; };

uint word_index(uvec2 pixel, uint sample_index) {
    return first_word + (((pixel.y - top) * width + pixel.x) * samples + sample_index) * components;
}

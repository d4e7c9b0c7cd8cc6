// The twin of digest() in words.h.
const uint EMPTY_DIGEST = 1;
uint digest_word(uint sum, uint word) { return (sum ^ sum >> 15) * 0x2c1b3c6du + word; }
uint digest_colour(uint sum) { return sum ^ sum >> 24; }

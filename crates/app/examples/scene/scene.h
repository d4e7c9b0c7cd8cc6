/* What every example draws, with no window: a white triangle in the middle of a cleared picture. */
#pragma once
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

void scene_open(void);
/* One submit, waited for. `background` is 0xRRGGBB. */
void scene_draw(uint32_t background);
void scene_close(void);

#ifdef __cplusplus
}
#endif

/* Submits a red, a green and a blue picture, and captures only the green one. It is both C and C++. */
#include <framelens.h>
#include <stdio.h>

#include "scene/scene.h"

int main(void) {
    scene_open();
    printf("attached: %s\n", framelens_is_attached() ? "true" : "false");
    scene_draw(0xff0000);

    framelens_begin_capture();
    scene_draw(0x00ff00);
    printf("captured: %s\n", framelens_end_capture() ? "true" : "false");

    scene_draw(0x0000ff);
    scene_close();
    return 0;
}

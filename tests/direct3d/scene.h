/* What both programs draw: in frame N, the left half of the window has the colour (40 N, 128, 0), and the rest is blue. */
#pragma once
#define INITGUID
#include <d3dcompiler.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SIZE_IN_PIXELS = 128, FRAMES = 6 };

#define OK(call) do { HRESULT result = (call); \
    if (FAILED(result)) { fprintf(stderr, "%s gave %#lx\n", #call, result); exit(1); } } while (0)

static const float BACKGROUND[4] = {0, 0, 1, 1}, CORNERS[4][2] = {{-1, -1}, {-1, 1}, {0, -1}, {0, 1}};
static const char SOURCE[] = "float4 tint;\n"
    "float4 place(float2 corner : POSITION) : SV_Position { return float4(corner, 0, 1); }\n"
    "float4 shade() : SV_Target { return tint; }\n";

#define TINT(frame) ((float[4]){40 * (frame) / 255.f, 128 / 255.f, 0, 1})
#define CALL(object, method, ...) (object)->lpVtbl->method(object, ##__VA_ARGS__)
#define CODE(blob) (blob)->lpVtbl->GetBufferPointer(blob), (blob)->lpVtbl->GetBufferSize(blob)

static ID3DBlob *compile(const char *entry_point, const char *profile) {
    ID3DBlob *code;
    OK(D3DCompile(SOURCE, strlen(SOURCE), NULL, NULL, NULL, entry_point, profile, 0, 0, &code, NULL));
    return code;
}

static HWND open_window(void) {
    return CreateWindowA("static", "scene", WS_POPUP | WS_VISIBLE, 0, 0, SIZE_IN_PIXELS, SIZE_IN_PIXELS, NULL, NULL, NULL, NULL);
}

/* Draws the scene with Direct3D 11. */
#include "scene.h"
#include <d3d11.h>

int main(void) {
    IDXGISwapChain *swapchain;
    ID3D11Device *device;
    ID3D11DeviceContext *context;
    DXGI_SWAP_CHAIN_DESC description = {{SIZE_IN_PIXELS, SIZE_IN_PIXELS, .Format = DXGI_FORMAT_B8G8R8A8_UNORM}, {1},
        DXGI_USAGE_RENDER_TARGET_OUTPUT, 1, open_window(), TRUE};
    OK(D3D11CreateDeviceAndSwapChain(NULL, D3D_DRIVER_TYPE_HARDWARE, NULL, 0, NULL, 0, D3D11_SDK_VERSION, &description,
        &swapchain, &device, NULL, &context));
    ID3D11Resource *back_buffer;
    ID3D11RenderTargetView *target;
    OK(CALL(swapchain, GetBuffer, 0, &IID_ID3D11Resource, (void **)&back_buffer));
    OK(CALL(device, CreateRenderTargetView, back_buffer, NULL, &target));

    ID3DBlob *vertex_code = compile("place", "vs_4_0"), *pixel_code = compile("shade", "ps_4_0");
    ID3D11VertexShader *vertex_shader;
    ID3D11PixelShader *pixel_shader;
    ID3D11InputLayout *layout;
    D3D11_INPUT_ELEMENT_DESC corner = {"POSITION", 0, DXGI_FORMAT_R32G32_FLOAT};
    OK(CALL(device, CreateVertexShader, CODE(vertex_code), NULL, &vertex_shader));
    OK(CALL(device, CreatePixelShader, CODE(pixel_code), NULL, &pixel_shader));
    OK(CALL(device, CreateInputLayout, &corner, 1, CODE(vertex_code), &layout));

    ID3D11Buffer *corners, *tint;
    D3D11_BUFFER_DESC for_corners = {sizeof CORNERS, D3D11_USAGE_IMMUTABLE, D3D11_BIND_VERTEX_BUFFER};
    D3D11_BUFFER_DESC for_tint = {sizeof TINT(0), D3D11_USAGE_DYNAMIC, D3D11_BIND_CONSTANT_BUFFER, D3D11_CPU_ACCESS_WRITE};
    OK(CALL(device, CreateBuffer, &for_corners, &(D3D11_SUBRESOURCE_DATA){CORNERS}, &corners));
    OK(CALL(device, CreateBuffer, &for_tint, NULL, &tint));

    D3D11_VIEWPORT viewport = {0, 0, SIZE_IN_PIXELS, SIZE_IN_PIXELS, 0, 1};
    UINT stride = sizeof *CORNERS, offset = 0;
    CALL(context, IASetInputLayout, layout);
    CALL(context, IASetVertexBuffers, 0, 1, &corners, &stride, &offset);
    CALL(context, IASetPrimitiveTopology, D3D11_PRIMITIVE_TOPOLOGY_TRIANGLESTRIP);
    CALL(context, VSSetShader, vertex_shader, NULL, 0);
    CALL(context, PSSetShader, pixel_shader, NULL, 0);
    CALL(context, PSSetConstantBuffers, 0, 1, &tint);
    CALL(context, RSSetViewports, 1, &viewport);
    CALL(context, OMSetRenderTargets, 1, &target, NULL);
    for (int frame = 1; frame <= FRAMES; frame++) {
        D3D11_MAPPED_SUBRESOURCE mapped;
        OK(CALL(context, Map, (ID3D11Resource *)tint, 0, D3D11_MAP_WRITE_DISCARD, 0, &mapped));
        memcpy(mapped.pData, TINT(frame), sizeof TINT(frame));
        CALL(context, Unmap, (ID3D11Resource *)tint, 0);
        CALL(context, ClearRenderTargetView, target, BACKGROUND);
        CALL(context, Draw, 4, 0);
        OK(CALL(swapchain, Present, 0, 0));
    }

    /* Wine draws on a thread of its own, which must have presented the last frame before the program ends. */
    ID3D11Query *finished;
    OK(CALL(device, CreateQuery, &(D3D11_QUERY_DESC){D3D11_QUERY_EVENT}, &finished));
    CALL(context, End, (ID3D11Asynchronous *)finished);
    while (CALL(context, GetData, (ID3D11Asynchronous *)finished, NULL, 0, 0) == S_FALSE) Sleep(1);
}

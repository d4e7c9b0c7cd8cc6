/* Draws the scene with Direct3D 12. */
#include "scene.h"
#include <d3d12.h>
#include <dxgi1_4.h>

static ID3D12Device *device;
static ID3D12GraphicsCommandList *list;

static ID3D12RootSignature *create_signature(void) {
    D3D12_ROOT_PARAMETER tint = {D3D12_ROOT_PARAMETER_TYPE_32BIT_CONSTANTS, .Constants = {0, 0, 4}};
    D3D12_ROOT_SIGNATURE_DESC description = {1, &tint, .Flags = D3D12_ROOT_SIGNATURE_FLAG_ALLOW_INPUT_ASSEMBLER_INPUT_LAYOUT};
    ID3DBlob *serialised;
    ID3D12RootSignature *signature;
    OK(D3D12SerializeRootSignature(&description, D3D_ROOT_SIGNATURE_VERSION_1, &serialised, NULL));
    OK(CALL(device, CreateRootSignature, 0, CODE(serialised), &IID_ID3D12RootSignature, (void **)&signature));
    return signature;
}

static ID3D12PipelineState *create_pipeline(ID3D12RootSignature *signature) {
    ID3DBlob *vertex_code = compile("place", "vs_4_0"), *pixel_code = compile("shade", "ps_4_0");
    D3D12_GRAPHICS_PIPELINE_STATE_DESC description = {signature, {CODE(vertex_code)}, {CODE(pixel_code)},
        .BlendState.RenderTarget[0].RenderTargetWriteMask = D3D12_COLOR_WRITE_ENABLE_ALL, .SampleMask = ~0u,
        .RasterizerState = {D3D12_FILL_MODE_SOLID, D3D12_CULL_MODE_NONE, .DepthClipEnable = TRUE},
        .InputLayout = {&(D3D12_INPUT_ELEMENT_DESC){"POSITION", 0, DXGI_FORMAT_R32G32_FLOAT}, 1},
        .PrimitiveTopologyType = D3D12_PRIMITIVE_TOPOLOGY_TYPE_TRIANGLE, .NumRenderTargets = 1,
        .RTVFormats = {DXGI_FORMAT_B8G8R8A8_UNORM}, .SampleDesc = {1}};
    ID3D12PipelineState *pipeline;
    OK(CALL(device, CreateGraphicsPipelineState, &description, &IID_ID3D12PipelineState, (void **)&pipeline));
    return pipeline;
}

static D3D12_VERTEX_BUFFER_VIEW upload_corners(void) {
    D3D12_RESOURCE_DESC description = {D3D12_RESOURCE_DIMENSION_BUFFER, 0, sizeof CORNERS, 1, 1, 1, .SampleDesc = {1},
        .Layout = D3D12_TEXTURE_LAYOUT_ROW_MAJOR};
    ID3D12Resource *buffer;
    void *mapped;
    OK(CALL(device, CreateCommittedResource, &(D3D12_HEAP_PROPERTIES){D3D12_HEAP_TYPE_UPLOAD}, 0, &description,
        D3D12_RESOURCE_STATE_GENERIC_READ, NULL, &IID_ID3D12Resource, (void **)&buffer));
    OK(CALL(buffer, Map, 0, NULL, &mapped));
    memcpy(mapped, CORNERS, sizeof CORNERS);
    CALL(buffer, Unmap, 0, NULL);
    return (D3D12_VERTEX_BUFFER_VIEW){CALL(buffer, GetGPUVirtualAddress), sizeof CORNERS, sizeof *CORNERS};
}

static IDXGISwapChain3 *create_swapchain(ID3D12CommandQueue *queue) {
    IDXGIFactory2 *factory;
    IDXGISwapChain1 *plain;
    IDXGISwapChain3 *swapchain;
    DXGI_SWAP_CHAIN_DESC1 description = {SIZE_IN_PIXELS, SIZE_IN_PIXELS, DXGI_FORMAT_B8G8R8A8_UNORM, FALSE, {1},
        DXGI_USAGE_RENDER_TARGET_OUTPUT, 2, .SwapEffect = DXGI_SWAP_EFFECT_FLIP_DISCARD};
    OK(CreateDXGIFactory1(&IID_IDXGIFactory2, (void **)&factory));
    OK(CALL(factory, CreateSwapChainForHwnd, (IUnknown *)queue, open_window(), &description, NULL, NULL, &plain));
    OK(CALL(plain, QueryInterface, &IID_IDXGISwapChain3, (void **)&swapchain));
    return swapchain;
}

static void transition(ID3D12Resource *resource, D3D12_RESOURCE_STATES from, D3D12_RESOURCE_STATES to) {
    CALL(list, ResourceBarrier, 1, &(D3D12_RESOURCE_BARRIER){.Transition = {resource, 0, from, to}});
}

int main(void) {
    ID3D12CommandQueue *queue;
    ID3D12CommandAllocator *allocator;
    ID3D12DescriptorHeap *heap;
    ID3D12Fence *fence;
    OK(D3D12CreateDevice(NULL, D3D_FEATURE_LEVEL_11_0, &IID_ID3D12Device, (void **)&device));
    OK(CALL(device, CreateCommandQueue, &(D3D12_COMMAND_QUEUE_DESC){0}, &IID_ID3D12CommandQueue, (void **)&queue));
    OK(CALL(device, CreateCommandAllocator, 0, &IID_ID3D12CommandAllocator, (void **)&allocator));
    OK(CALL(device, CreateDescriptorHeap, &(D3D12_DESCRIPTOR_HEAP_DESC){D3D12_DESCRIPTOR_HEAP_TYPE_RTV, 1},
        &IID_ID3D12DescriptorHeap, (void **)&heap));
    OK(CALL(device, CreateFence, 0, 0, &IID_ID3D12Fence, (void **)&fence));
    IDXGISwapChain3 *swapchain = create_swapchain(queue);
    ID3D12RootSignature *signature = create_signature();
    ID3D12PipelineState *pipeline = create_pipeline(signature);
    D3D12_VERTEX_BUFFER_VIEW corners = upload_corners();
    D3D12_CPU_DESCRIPTOR_HANDLE target;
    CALL(heap, GetCPUDescriptorHandleForHeapStart, &target);
    OK(CALL(device, CreateCommandList, 0, 0, allocator, pipeline, &IID_ID3D12GraphicsCommandList, (void **)&list));

    for (int frame = 1; frame <= FRAMES; frame++) {
        ID3D12Resource *back_buffer;
        UINT index = CALL(swapchain, GetCurrentBackBufferIndex);
        OK(CALL(swapchain, GetBuffer, index, &IID_ID3D12Resource, (void **)&back_buffer));
        CALL(device, CreateRenderTargetView, back_buffer, NULL, target);
        transition(back_buffer, D3D12_RESOURCE_STATE_PRESENT, D3D12_RESOURCE_STATE_RENDER_TARGET);
        CALL(list, ClearRenderTargetView, target, BACKGROUND, 0, NULL);
        CALL(list, OMSetRenderTargets, 1, &target, FALSE, NULL);
        CALL(list, RSSetViewports, 1, &(D3D12_VIEWPORT){0, 0, SIZE_IN_PIXELS, SIZE_IN_PIXELS, 0, 1});
        CALL(list, RSSetScissorRects, 1, &(D3D12_RECT){0, 0, SIZE_IN_PIXELS, SIZE_IN_PIXELS});
        CALL(list, SetGraphicsRootSignature, signature);
        CALL(list, SetGraphicsRoot32BitConstants, 0, 4, TINT(frame), 0);
        CALL(list, IASetPrimitiveTopology, D3D_PRIMITIVE_TOPOLOGY_TRIANGLESTRIP);
        CALL(list, IASetVertexBuffers, 0, 1, &corners);
        CALL(list, DrawInstanced, 4, 1, 0, 0);
        transition(back_buffer, D3D12_RESOURCE_STATE_RENDER_TARGET, D3D12_RESOURCE_STATE_PRESENT);
        OK(CALL(list, Close));
        CALL(queue, ExecuteCommandLists, 1, (ID3D12CommandList **)&list);
        OK(CALL(swapchain, Present, 0, 0));

        OK(CALL(queue, Signal, fence, frame));
        while (CALL(fence, GetCompletedValue) < (UINT64)frame) Sleep(1);
        OK(CALL(allocator, Reset));
        OK(CALL(list, Reset, allocator, pipeline));
        CALL(back_buffer, Release);
    }
}

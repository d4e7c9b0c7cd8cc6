// Submits a red, a green and a blue picture, and captures only the green one.
using System;
using System.Runtime.InteropServices;
using Framelens;

static class OneSubmit
{
    [DllImport("scene")] static extern void scene_open();
    [DllImport("scene")] static extern void scene_draw(uint background);
    [DllImport("scene")] static extern void scene_close();

    static void Main()
    {
        scene_open();
        Console.WriteLine("attached: " + (GPUCapture.IsAttached() ? "true" : "false"));
        scene_draw(0xff0000);

        GPUCapture.BeginGPUCapture();
        scene_draw(0x00ff00);
        Console.WriteLine("captured: " + (GPUCapture.EndGPUCapture() ? "true" : "false"));

        scene_draw(0x0000ff);
        scene_close();
    }
}
